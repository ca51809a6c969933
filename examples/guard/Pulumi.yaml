name: guard
runtime: nodejs
main: index.ts
description: An ordinary Kubernetes program, guarded by one added line.
