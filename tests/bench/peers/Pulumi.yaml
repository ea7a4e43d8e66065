name: peers
runtime: nodejs
main: ours.ts
