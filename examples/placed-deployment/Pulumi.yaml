name: placed-deployment
runtime: nodejs
main: index.ts
description: One Deployment divided among clusters, for which three namespaces stand in.
