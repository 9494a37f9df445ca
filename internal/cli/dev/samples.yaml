# The parsers and feeds for the bundled samples.
parsers:
  gauge: {delimiter: semicolon, decimal: comma, missing: [-999]}
feeds:
  - {name: orders, match: "orders/**"}
  - {name: tanks, match: "tanks/**", parser: gauge}
  - {name: other}
