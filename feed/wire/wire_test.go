package wire

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAnyReportMakesABoundedPlainHeader(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(rapid.String().Draw(t, "text"), rapid.IntRange(1, 300).Draw(t, "repeats"))
	})
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(256, MaxReportBytes).Draw(t, "size")
		full := Report{Rows: 1 << 40, Rescued: 1 << 40, Reason: text.Draw(t, "reason"), Notices: rapid.SliceOfN(text, 0, 20).Draw(t, "notices")}
		if rapid.Bool().Draw(t, "unclaimed") {
			full.Reason, full.Unclaimed = "", full.Reason
		}
		count := len(full.Notices)
		full.NoticeLevels = rapid.SliceOfN(rapid.SampledFrom([]Level{Info, Warning}), count, count).Draw(t, "levels")
		sent := Envelope{Load: Load{Source: Source("b", text.Draw(t, "key")), Generation: 2, Continues: "c"}, End: EndFailed, Report: full.Within(size)}
		header := sent.Header()
		if encoded := header.Get(HeaderReport); len(encoded) > size || len(sent.Report.Notices)+sent.Report.NoticesOmitted != len(full.Notices) {
			t.Fatalf("the report takes %d bytes: %s", len(encoded), encoded)
		}
		if sent.Report.Warnings() != full.Warnings() || len(sent.Report.NoticeLevels) != len(sent.Report.Notices) {
			t.Fatalf("of %d warnings, the report is %+v", full.Warnings(), sent.Report)
		}
		for name := range header {
			if strings.ContainsFunc(header.Get(name), func(r rune) bool { return r < ' ' || r > '~' }) {
				t.Fatalf("%s is %q", name, header.Get(name))
			}
		}
		sent.Report.Notices = append([]string{}, sent.Report.Notices...)
		if received, err := ParseEnvelope(header); err != nil || !reflect.DeepEqual(received, sent) {
			t.Fatalf("got %+v, %v", received, err)
		}
	})
}

func TestLaterVersionIsRefused(t *testing.T) {
	header := Envelope{}.Header()
	header.Set(HeaderVersion, "2")
	if _, err := ParseEnvelope(header); err == nil {
		t.Error("version 2 was read as version 1")
	}
}

func TestAShortReportKeepsWarningsFirst(t *testing.T) {
	long := func(letter string) string { return strings.Repeat(letter, 300) }
	full := Report{Notices: []string{long("a"), long("b"), long("c"), long("d")}, NoticeLevels: []Level{Info, Info, Warning, Warning}}
	for size, want := range map[int]Report{
		1200: {Notices: []string{long("a"), long("c"), long("d")}, NoticeLevels: []Level{Info, Warning, Warning}, NoticesOmitted: 1},
		700:  {Notices: []string{long("c")}, NoticeLevels: []Level{Warning}, NoticesOmitted: 3, WarningsOmitted: 1},
	} {
		if got := full.Within(size); !reflect.DeepEqual(got, want) {
			t.Errorf("within %d bytes: %+v", size, got)
		}
	}
}

func TestAReportWithoutLevelsOpens(t *testing.T) {
	header := Envelope{End: EndOK}.Header()
	header.Set(HeaderReport, `{"rows":1,"rescued":0,"notices":["skipped a title"]}`)
	got, err := ParseEnvelope(header)
	if err != nil || len(got.Report.Notices) != 1 || got.Report.Level(0) != "" || got.Report.Warnings() != 0 {
		t.Errorf("got %+v, %v", got.Report, err)
	}
}
