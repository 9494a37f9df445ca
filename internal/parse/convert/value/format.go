package value

import (
	"errors"
	"fmt"
	"strings"
)

// AnyClock is the format token for a time of day in any usual spelling, with
// its offset if it has one. After a date it may be absent.
const AnyClock = "%~"

// Format is a compiled way of writing dates and times.
type Format struct {
	steps []step
	// epochDigits is how many digits of a Unix time count parts of a second; -1 for other formats.
	epochDigits int
	// HasDate, HasClock and HasOffset say what every value has.
	HasDate, HasClock, HasOffset bool
	// ShortYear says that years have two digits.
	ShortYear bool
	century   int // the first year of their hundred, or 0
}

// step is a strftime token, or a literal byte when token is 0.
type step struct{ token, literal byte }

var (
	epochDigits = map[string]int{"unix": 0, "%s": 0, "unix_ms": 3, "unix_us": 6, "unix_ns": 9}
	shorthands  = strings.NewReplacer("%%", "%%", "%F", "%Y-%m-%d", "%T", "%H:%M:%S", "%R", "%H:%M", "%D", "%m/%d/%y",
		"%:z", "%z", "%.f", "", "%e", "%d", "%k", "%H", "%l", "%I", "%B", "%b", "%h", "%b", "%A", "%a", "%P", "%p", "%-", "%")
)

// CompileFormat reads a strftime format, or one of rfc3339, unix, unix_ms, unix_us and unix_ns.
func CompileFormat(text string) (*Format, error) {
	if digits, ok := epochDigits[text]; ok {
		return &Format{epochDigits: digits, HasDate: true, HasClock: true, HasOffset: true}, nil
	}
	if text == "rfc3339" {
		text = "%Y-%m-%d" + AnyClock
	}
	f := &Format{epochDigits: -1}
	var tokens string
	for rest := shorthands.Replace(text); rest != ""; rest = rest[1:] {
		if rest[0] != '%' {
			f.steps = append(f.steps, step{literal: rest[0]})
			continue
		}
		rest = rest[1:]
		switch {
		case rest == "" || !strings.Contains("%YymdjbaHIMSfpzZ~", rest[:1]):
			return nil, fmt.Errorf("%q has an unknown token at %q; use %%Y %%y %%m %%b %%d %%j %%a %%H %%I %%p %%M %%S %%f %%z or %%~", text, "%"+rest)
		case rest[0] == '%':
			f.steps = append(f.steps, step{literal: '%'})
		case strings.Contains(tokens, rest[:1]):
			return nil, fmt.Errorf("%q has %%%c twice; remove one", text, rest[0])
		default:
			f.steps = append(f.steps, step{token: rest[0]})
			tokens += rest[:1]
		}
	}
	if err := f.describe(func(oneOf string) bool { return strings.ContainsAny(tokens, oneOf) }); err != nil {
		return nil, fmt.Errorf("%q %w", text, err)
	}
	return f, nil
}

func (f *Format) describe(has func(oneOf string) bool) error {
	f.HasDate = has("Yymbdj")
	f.HasOffset = has("zZ")
	f.ShortYear = has("y")
	f.HasClock = has("HI") || has("~") && !f.HasDate
	hasDay := has("j") || has("mb") && has("d")
	switch {
	case f.HasDate && (!has("Yy") || !hasDay):
		return errors.New("is not a whole date; it needs a year, and a month and day or %j")
	case !f.HasDate && !f.HasClock:
		return errors.New("has no date or hour; write it with tokens such as %Y-%m-%d %H:%M, or use rfc3339, unix or unix_ms")
	case has("I") && !has("p"):
		return errors.New("has a 12-hour clock without %p; add %p, or use %H")
	case has("~") && has("HIMSfpzZ"), has("MSf") && !has("HI"), has("H") && has("I"), has("Y") && has("y"):
		return errors.New("has parts of a time that do not go together; give the year and the hour once each")
	}
	return nil
}
