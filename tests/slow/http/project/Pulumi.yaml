name: http
runtime: nodejs
main: index.ts
