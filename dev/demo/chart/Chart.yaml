apiVersion: v2
name: cache
description: The demo's Helm release, a Deployment and its Service.
version: 1.0.0
