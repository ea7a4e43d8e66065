# Before deploying, name your own issuer, MCP server and secrets.
config:
  aws:region: us-east-1
  order-support:runtime: converse
  order-support:issuer: https://login.example.com
  order-support:audience: shop
  order-support:carrierKeyArn: arn:aws:secretsmanager:us-east-1:111122223333:secret:carrier-key-AbCdEf
  order-support:helpUrl: https://help.example.com/mcp
  order-support:helpKeyArn: arn:aws:secretsmanager:us-east-1:111122223333:secret:help-key-AbCdEf
