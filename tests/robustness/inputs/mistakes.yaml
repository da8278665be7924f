services:
  client:
    steps: [{call: order, timeout: 5, atempts: 3}]
  orders: {steps: [{call: orders}], workers: 1, workers: 2}
