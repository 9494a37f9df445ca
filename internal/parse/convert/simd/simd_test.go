package simd

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"arrowfeed/internal/parse/cells"
)

// eachForm runs a test on the AVX2 form, where there is one, and on its twin.
func eachForm(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	defer func() { Vector = hasAVX2 }()
	for _, Vector = range slices.Compact([]bool{hasAVX2, false}) {
		t.Run(fmt.Sprint("vector=", Vector), test)
	}
}

func columnOf(texts []string) cells.Column {
	var b cells.Builder
	b.Reset()
	for _, text := range texts {
		b.Write([]byte(text))
		b.End()
	}
	return b.Column(cells.Syntax{Quote: '"'})
}

func randomNumber(r *rand.Rand) string {
	digits := func(count int) string {
		text := make([]byte, count)
		for i := range text {
			text[i] = "0123456789000999"[r.IntN(16)]
		}
		return string(text)
	}
	switch r.IntN(8) {
	case 0:
		return strconv.FormatFloat(math.Float64frombits(r.Uint64()), 'e', r.IntN(20)-1, 64)
	case 1:
		return strconv.FormatFloat(r.NormFloat64()*math.Pow10(r.IntN(12)-6), 'f', -1, 64)
	case 2: // exactly halfway between two floats
		return strconv.FormatUint((1<<52+r.Uint64N(1<<52))*2+1, 10) + []string{".0", "e0", "0e-1", ".01"}[r.IntN(4)]
	case 3:
		return strconv.FormatInt(int64(r.Uint64())>>r.IntN(64), 10)
	case 4:
		return "-"[:r.IntN(2)] + digits(r.IntN(21))
	case 5:
		return digits(r.IntN(12)) + "." + digits(r.IntN(22))
	}
	text := make([]byte, r.IntN(9))
	for i := range text {
		text[i] = "0123456789.-+eE x/:"[r.IntN(19)]
	}
	return string(text)
}

var plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)?(\.\d*)?([eE][-+]?\d+)?$`)

func checkNumbers(t *testing.T, lanes int, texts []string) (converted int) {
	t.Helper()
	c, out, state := columnOf(texts), make([]int64, len(texts)), make([]byte, len(texts))
	check := func(parse func(string) (int64, error)) {
		for i, text := range texts {
			text = strings.Trim(text, `"`)
			if (state[i] == Null) != (text == "") {
				t.Fatalf("%q has state %d", text, state[i])
			}
			if want, err := parse(text); state[i] == Valid && (err != nil || want != out[i] || !plainNumber.MatchString(text)) {
				t.Fatalf("%q gave %#x, want %#x (%v)", text, out[i], want, err)
			}
			converted += asInt(state[i] == Valid)
		}
	}
	(&Numbers{lanes: lanes}).Ints(&c, 0, '"', math.MaxInt64, out, state)
	check(func(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) })
	(&Numbers{lanes: lanes}).Floats(&c, 0, '"', '.', out, state)
	check(func(text string) (int64, error) {
		f, err := strconv.ParseFloat(text, 64)
		return int64(math.Float64bits(f)), err
	})
	return converted
}

func TestNumbersEqualStrconv(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		r, texts := rand.New(rand.NewPCG(1, 2)), make([]string, 200_000)
		for i := range texts {
			if texts[i] = randomNumber(r); r.IntN(10) == 0 {
				texts[i] = `"` + texts[i] + `"`
			}
		}
		if converted := checkNumbers(t, 2, texts); converted < len(texts)*7/10 {
			t.Errorf("only %d conversions took the fast loops", converted)
		}
		// Each among plain neighbours, and in every place, so that the lanes get to judge it.
		for i, text := range texts[:len(texts)/4] {
			four := []string{"1", "", "-20", "300"}
			for at := 0; text != "" && text[0] == '"' && at < len(four); at++ {
				four[at] = `"` + four[at] + `"`
			}
			four[i%4] = text
			checkNumbers(t, i/4%2, four)
		}
	})
}

func FuzzNumbers(f *testing.F) {
	for _, seed := range []string{"1.5", "-12345678901234567", "2.2250738585072011e-308", "9007199254740993.0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !strings.Contains(text, `"`) {
			eachForm(t, func(t *testing.T) { checkNumbers(t, len(text)/9, []string{text, "7", text, ""}) })
		}
	})
}

func TestValidUTF8IsTheStandardLibrarysButForNUL(t *testing.T) {
	edges := []byte{0, 'a', 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xed, 0xef, 0xf0, 0xf1, 0xf4, 0xf5, 0xff}
	r, count := rand.New(rand.NewPCG(5, 6)), len(edges)
	for i := range count * count * count * count {
		data := bytes.Repeat([]byte("a"), 400)[:3+r.IntN(300)]
		data = append(data, edges[i%count], edges[i/count%count], edges[i/count/count%count], edges[i/count/count/count])
		data = data[:len(data)+r.IntN(2)*r.IntN(60)]
		if got := ValidUTF8(data, 3); got != (utf8.Valid(data) && !slices.Contains(data, 0)) || got != validUTF8Go(data) {
			t.Fatalf("%x: got %t", data, got)
		}
	}
}

// When avo runs out of registers it takes those of AVX-512 without a word.
func TestTheAssemblyNeedsOnlyAVX2(t *testing.T) {
	assembly, err := os.ReadFile("kernels_amd64.s")
	if found := regexp.MustCompile(`AVX512|\b[XY](1[6-9]|[23]\d)\b`).Find(assembly); err != nil || found != nil {
		t.Errorf("found %q, error %v", found, err)
	}
}

// scanByByte is Scan as its comment describes it.
func scanByByte(data []byte, from, to int, m *Marks) (index []uint32, s Scanned) {
	inside, mayOpen, closed := false, true, false
	for s.Stop = from; s.Stop < to; s.Stop++ {
		b := data[s.Stop]
		separator, quote := b == m.Delimiter || b == m.Newline, b == m.Quote && b != 0
		if b == m.Special && b != 0 || quote && !inside && !mayOpen && !closed ||
			closed && !separator && !quote && (b != '\r' || data[s.Stop+1] != m.Newline) {
			break
		}
		inside, mayOpen, closed = inside != quote, separator, quote && inside
		if s.Lines += asInt(b == m.Newline); separator && !inside {
			index, s.Separators, s.Records = append(index, uint32(s.Stop)), s.Separators+1, s.Records+asInt(b == m.Newline)
		}
	}
	return index, s
}

func TestScanEqualsAByteLoop(t *testing.T) {
	pieces := []string{"a", "bcd", "0123456789abcdefghij", ",", ",", ",", "\n", "\r\n", `,"x,y",`, ",\"l\nm\"\r\n", `,"""",`, `,"",`}
	eachForm(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(3, 4))
		for range 20_000 {
			data := make([]byte, r.IntN(70))
			from := len(data)
			for range r.IntN(80) {
				if data = append(data, pieces[r.IntN(len(pieces))]...); r.IntN(100) == 0 {
					data = append(data, "\"\\\r\x00"[r.IntN(4)])
				}
			}
			to := from + r.IntN(len(data)-from+1)
			data = append(data, make([]byte, cells.Pad)...)
			marks := &Marks{Delimiter: ',', Newline: '\n', Quote: "\"\"\"\x00"[r.IntN(4)], Special: "\\\x00"[r.IntN(2)], Dense: r.IntN(2) == 0}
			index := make([]uint32, to-from+ScanSlack)
			got := Scan(data, from, to, marks, index)
			if wantIndex, want := scanByByte(data, from, to, marks); got != want || !slices.Equal(index[:got.Separators], wantIndex) {
				t.Fatalf("%q with %+v: got %+v, want %+v", data[from:to], marks, got, want)
			}
		}
	})
}

func TestFloatsInFullAreToldFromLongDecimals(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(5, 6))
		var texts []string // each float in full, and then with another last digit
		for range 50_000 {
			precision := FloatDigits + r.IntN(2)
			full := strconv.FormatFloat((1+9*r.Float64())*math.Pow10(r.IntN(60)-30), 'e', precision, 64)
			texts = append(texts, full, full[:precision+1]+strconv.Itoa(r.IntN(10))+full[precision+2:])
		}
		c, out, state := columnOf(texts), make([]int64, len(texts)), make([]byte, len(texts))
		new(Numbers).Floats(&c, 0, '"', '.', out, state)
		left := 0
		for i, text := range texts {
			got := strconv.FormatFloat(math.Float64frombits(uint64(out[i])), 'e', strings.Index(text, "e")-2, 64)
			if state[i] == Valid && got != text {
				t.Fatalf("%s was taken for %s", text, got)
			}
			left += asInt(i%2 == 0 && state[i] != Valid)
		}
		if left > len(texts)/200 {
			t.Errorf("%d floats were left", left)
		}
	})
}
