name: workloads
runtime: nodejs
main: index.ts
description: A Deployment, a StatefulSet, a DaemonSet, a Job and a CronJob, each guarded against drift.
