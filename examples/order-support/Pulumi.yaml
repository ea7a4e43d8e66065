name: order-support
description: An agent that helps signed-in customers with their own orders
runtime: nodejs
main: index.ts
