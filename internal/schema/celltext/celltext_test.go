package celltext

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"arrowfeed/internal/base/jsontext"
	"arrowfeed/internal/base/safetext"
)

func TestFloatsAreWrittenInTheirShortestForm(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		f := float64(r.Int64N(1<<(1+r.IntN(54)))-5) / math.Pow10(r.IntN(7))
		if got, want := string(appendFloat(nil, f)), strconv.FormatFloat(f, 'f', -1, 64); strings.TrimSuffix(got, ".0") != want && f < 1e16 {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestJSONStringsReadBackAndHaveNoControls(t *testing.T) {
	for r := range rune(0x100) {
		for _, text := range []string{string(r), "eight by" + string(r) + "tes and more"} {
			written := jsontext.AppendQuoted(nil, text)
			var read string
			if err := json.Unmarshal(written, &read); err != nil || read != text || safetext.Escape(string(written)) != string(written) {
				t.Errorf("%q was written as %q (%v)", text, written, err)
			}
		}
	}
}
