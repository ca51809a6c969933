name: drift-test
runtime: nodejs
main: index.ts
description: An ordinary Kubernetes program, and a Jest test that fails when its cluster has drifted.
