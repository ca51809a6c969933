name: machine-set
description: Two node pools that follow one cluster version.
runtime: nodejs
main: index.ts
