version: 1

always:
  - outcome: [valid, mended]

cases:
  - name: a greeting needs no tool
    say: Hello!
    expect: { calls: 0 }
  - name: looks the hours up, and gives them
    say: What are the opening hours in Paris?
    expect:
      tool: openingHours
      with: { shop: paris }
      text: { contains: "10" }
