version: 1
patterns:
  wrong-status: { cure: Look the order up. }
cases:
  - name: a greeting
    say: Hello
    expect: [{ outcome: valid }]
  - name: a case that fails
    say: Hello
    expect: [{ pattern: wrong-status, tool: findOrder, calls: 1 }]
