# Parsers for logger files. Try them on the samples beside this file:
#   go run ./cmd/worker dev configs/samples --config configs/readings.yaml --once
s3: {buckets: [landing]}

parsers:
  # The wide layout: a row is a point. The instrument's name is in the object's key.
  piezo:
    delimiter: semicolon
    decimal: comma
    missing: [-999]
    readings:
      timestamp: {columns: [date, time], format: "%d.%m.%Y %H:%M", order: oldest_first}
      instrument: {key: "^piezo/([^/]+)/"}
      variables:
        - {column: 3, name: pressure, type: number, unit: kPa}
        - {column: 4, name: temperature, type: number, unit: °C}

  # The long layout: a row is one value. All else follows `piezo`.
  station:
    extends: piezo
    readings:
      layout: long
      name_column: what
      value_column: value
      instrument: {key: "", column: sensor}
      variables:
        - {column: LVL, name: level, type: "decimal(6,3)", unit: m}
        - {column: PUMP, name: pump, type: string}

  # TOA5: a line of station facts, then names, units and processing. Its units row gives the units.
  toa5:
    header_row: 2
    units_row: 3
    first_data_row: 5
    missing: [NAN]
    readings:
      timestamp: {columns: [TIMESTAMP]}
      emit: values

feeds:
  - {name: piezometers, match: "piezo/**", parser: piezo, timezone: Europe/Berlin}
  - {name: stations, match: "station/**", parser: station, timezone: Europe/Berlin}
  # This logger's clock ignores summer time.
  - {name: towers, match: "tower/**", parser: toa5, timezone: "+01:00", instrument: {name: mast-1}}
