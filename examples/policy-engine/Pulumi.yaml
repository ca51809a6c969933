name: policy-engine
runtime: nodejs
main: index.ts
description: Open Policy Agent with a placement policy and the clusters that it decides among.
