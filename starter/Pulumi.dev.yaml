config:
  aws:region: us-east-1
  starter:model: us.amazon.nova-lite-v1:0
  starter:screening: false
