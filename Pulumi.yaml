name: plumbline-example
runtime: nodejs
description: The first example, a guarded Pod. Run `npm install` first, which builds the library.
main: examples/pod/index.ts
