package parse

import "testing"

func TestHeadingsOfTimes(t *testing.T) {
	check(t, []example{
		{name: "each column has its own zone", file: "a GMT-05:00,b (UTC+0100),c\n2026-03-24 10:00,2026-03-24 10:00,2026-03-24 10:00\n",
			rows: list("2026-03-24T15:00:00Z|2026-03-24T09:00:00Z|2026-03-24T10:00:00")},
		{name: "the setting wins", file: "at GMT+2,v\n2026-03-24 10:00,1\n", set: list("timezone=UTC"), rows: list("2026-03-24T10:00:00Z|1")},
		{name: "a value keeps its offset", file: "at GMT+2,v\n2026-03-24T10:00:00+01:00,1\n", rows: list("2026-03-24T09:00:00Z|1")},
		{name: "dates stay dates", file: "on (UTC),v\n2026-03-24,1\n", rows: list("2026-03-24|1")},
		{name: "an order", file: "on (TT.MM.JJJJ),v\n03.04.2026,1\n", rows: list("2026-04-03|1")},
		{name: "the set order wins", file: "on (DD/MM/YYYY),v\n03/04/2026,1\n", set: list("date_order=mdy"), rows: list("2026-03-04|1")},
		{name: "values disprove the order for every column", file: "from (MM/DD/YYYY),to (MM/DD/YYYY)\n25/03/2026,03/04/2026\n", rows: list("2026-03-25|2026-04-03")},
		{name: "values in both orders are text", file: "on (MM/DD/YYYY),v\n25/03/2026,1\n03/25/2026,2\n", rows: list("25/03/2026|1", "03/25/2026|2")},
		{name: "readings with a date beside a time", file: "Date (MM/DD/YYYY),Time (GMT-05:00),v\n03/04/2026,10:00:00,1\n",
			set: list("readings.instrument.name=a"), rows: list("2026-03-04T15:00:00Z|a|1")},
	})
}

func TestHeadingsInFeeds(t *testing.T) {
	file := func(zone, at string) string { return "at " + zone + ",v\n" + at + " 10:00,1\n" }
	units := func(zone, at string) string { return "at,v\n" + zone + ",mm\n" + at + " 10:00,1\n" }
	readings := list("readings.instrument.name=a")
	unitsRow := list("header_row=1", "units_row=2")
	checkFeeds(t, []feedExample{
		{example{name: "summer time under readings", set: readings, rows: list("2026-01-24T15:00:00Z|a|1", "2026-06-24T14:00:00Z|a|1")},
			list(file("GMT-05:00", "2026-01-24"), file("GMT-04:00", "2026-06-24"))},
		{example{name: "local times stay local", set: readings, rows: list("2026-01-24T10:00:00|a|1", "2026-06-24T10:00:00|a|1")},
			list(file("site", "2026-01-24"), file("GMT-04:00", "2026-06-24"))},
		{example{name: "stored text keeps its zone", set: unitsRow, rows: list("2026-01-02T15:00:00Z|1", "2026-06-24T14:00:00Z|1", "2026-06-25T14:00:00Z|1")},
			list(units("GMT-05:00", "01/02/2026"), units("GMT-04:00", "06/24/2026"), units("GMT-04:00", "06/25/2026"))},
		{example{name: "text of two zones stays text", set: unitsRow, rows: list("01/02/2026 10:00|1", "06/07/2026 10:00|1", "06/25/2026 10:00|1")},
			list(units("GMT-05:00", "01/02/2026"), units("GMT-04:00", "06/07/2026"), units("GMT-04:00", "06/25/2026"))},
		{example{name: "an order that the feed has disproved", rows: list("2026-03-25T10:00:00|1", "2026-04-03T10:00:00|1")},
			list(file("MM/DD/YYYY", "25/03/2026"), file("MM/DD/YYYY", "03/04/2026"))},
	})
}
