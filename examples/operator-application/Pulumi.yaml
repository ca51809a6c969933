name: operator-application
description: An operator, its CRD and a resource of its kind, installed and removed in order.
runtime: nodejs
main: index.ts
