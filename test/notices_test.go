package test

import (
	"testing"

	"arrowfeed/internal/testbed"
)

const titledAndAmbiguous = "Tank report\n\nday,litres,price\n03/02/2026,1,$5\n04/02/2026,2,$6\n"

func TestLevelsOfNoticesReachOperators(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "feeds: [{name: tanks}]"})
	w := b.Worker()
	b.Load("a.csv", titledAndAmbiguous)
	b.Load("b.csv", "day,litres,price\n,3,$7\n,4,$8\n")
	source := testbed.Source("a.csv")
	const levels = `"notice_levels":["info","warning"]`
	testbed.Contains(t, b.Loads()[source][0].Header("Report"), `"notices":["skipped as`, levels)
	testbed.Contains(t, b.Run("status", source, "--json"), `"notices":["skipped as`, levels)
	testbed.Contains(t, b.Run("status", source), "[info] skipped as", `[warning] column "day" is text`)
	testbed.Contains(t, b.Run("status", "--json"), `"warned":1`)
	testbed.Contains(t, b.Run("read", "--output", file(t, nil), "--loads", "-"), levels)
	testbed.Equal(t, "warnings", w.Metric(`arrowfeed_notices_total{feed="tanks",level="warning"}`), 1)
	testbed.Equal(t, "infos", w.Metric(`arrowfeed_notices_total{feed="tanks",level="info"}`), 1)
	testbed.Contains(t, b.Run("schema", "--feed", "tanks"), "day could be date", "%d/%m/%Y", "%m/%d/%Y", "set `date_order`", "$")
}

func TestOfflineCommandsShowLevels(t *testing.T) {
	t.Parallel()
	_, said, _ := runOffline(t, titledAndAmbiguous, "parse", "-")
	testbed.Contains(t, said, "notice: [info] skipped as", `notice: [warning] column "day"`)
	shown, _, _ := runOffline(t, titledAndAmbiguous, "preview", "-")
	testbed.Contains(t, shown, "Notices (info)\n  - skipped as", "Notices (warning)\n  - column \"day\"")
	shown, _, _ = runOffline(t, titledAndAmbiguous, "preview", "-", "--json")
	view := decode[struct {
		Notices []string
		Levels  []string `json:"notice_levels"`
	}](t, shown)[0]
	testbed.Equal(t, "notices", len(view.Notices), 2)
	testbed.Equal(t, "levels", view.Levels, []string{"info", "warning"})
}
