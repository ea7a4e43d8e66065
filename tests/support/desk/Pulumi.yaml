name: desk
runtime: nodejs
main: index.ts
