name: guard
runtime: nodejs
description: An ordinary Kubernetes program, guarded by one added line.
