name: pod
runtime: nodejs
main: index.ts
description: A guarded Pod in a namespace that injects a pull secret and LimitRange defaults.
