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
		sent := Envelope{Load: Load{Source: Source("b", text.Draw(t, "key")), Generation: 2, Continues: "c"}, End: EndFailed, Report: full.Within(size)}
		header := sent.Header()
		if encoded := header.Get(HeaderReport); len(encoded) > size || len(sent.Report.Notices)+sent.Report.NoticesOmitted != len(full.Notices) {
			t.Fatalf("the report takes %d bytes: %s", len(encoded), encoded)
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
