name: unit-test
runtime: nodejs
main: index.ts
description: A guarded program, and a Jest test of it that needs no cluster.
