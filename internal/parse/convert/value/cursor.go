package value

import (
	"bytes"
	"strings"
	"unicode"

	"arrowfeed/internal/parse/convert/simd"
)

// cursor reads the parts of a Moment from a cell.
type cursor struct {
	text []byte
	at   int
	*Moment
}

// step reads one step of a format. ownFraction says that the format has %f after the next step.
func (c *cursor) step(f *Format, s, next step, ownFraction bool) bool {
	switch s.token {
	case 0:
		if s.literal == ' ' {
			return c.spaces()
		}
		return c.skip(string(s.literal))
	case 'Y':
		return c.number(simd.Century, 2, 2) && c.number(simd.Year, 2, 2)
	case 'y':
		ok := c.number(simd.Year, 2, 2)
		c.placeShortYear(f.century)
		return ok
	case 'm':
		return c.number(simd.Month, 1, 2)
	case 'd':
		return c.number(simd.Day, 1, 2)
	case 'j':
		c.ordinal = true
		return c.number(simd.Day, 1, 3)
	case 'b':
		month := monthNumbers()[c.word()]
		c.parts[simd.Month].value = month
		if next.literal == ' ' {
			c.skip(".") // only the long months are abbreviated
		}
		return month > 0
	case 'a':
		return isWeekday(c.word())
	case 'H', 'I':
		c.HasClock = true
		if next.token == 'M' {
			return c.packedClock()
		}
		return c.number(simd.Hour, 1, 2)
	case 'M':
		return c.number(simd.Minute, 1, 2)
	case 'S':
		return c.number(simd.Second, 1, 2) && (ownFraction || next.literal == '.' || c.optionalFraction("."))
	case 'f':
		return c.fractionDigits()
	case 'p':
		return c.readMeridiem()
	case 'z', 'Z':
		return c.offset()
	default:
		return c.anyClock(f.HasDate)
	}
}

// packedClock reads the hour of %H%M, which loggers write without leading zeros: 5 is 00:05.
func (c *cursor) packedClock() bool {
	switch countDigits(c.text[c.at:]) {
	case 1, 2:
		return true
	case 3, 5:
		return c.number(simd.Hour, 1, 1)
	default:
		return c.number(simd.Hour, 2, 2)
	}
}

func (c *cursor) skip(literal string) bool {
	found := hasPrefix(c.text[c.at:], literal)
	if found {
		c.at += len(literal)
	}
	return found
}

func (c *cursor) spaces() bool {
	start := c.at
	for c.skip(" ") || c.skip("\u00a0") || c.skip("\u202f") {
	}
	return c.at > start
}

func (c *cursor) number(which, least, most int) bool {
	digits := countDigits(c.text[c.at:min(c.at+most, len(c.text))])
	c.parts[which] = part{numberOf(c.text[c.at : c.at+digits]), c.at, digits}
	c.at += digits
	return digits >= least
}

func (c *cursor) word() string {
	const longest = 16
	rest := c.text[c.at:min(c.at+longest, len(c.text))]
	length := len(rest) - len(bytes.TrimLeftFunc(rest, unicode.IsLetter))
	c.at += length
	return strings.ToLower(string(rest[:length]))
}

func (c *cursor) optionalFraction(mark string) bool { return !c.skip(mark) || c.fractionDigits() }

func (c *cursor) fractionDigits() bool {
	digits := c.text[c.at : c.at+countDigits(c.text[c.at:])]
	kept := min(len(digits), 9)
	c.fraction = part{at: c.at, digits: len(digits)}
	c.Nanos = int64(numberOf(digits[:kept])) * pow10(9-kept)
	c.at += len(digits)
	return len(digits) > 0 && len(bytes.TrimRight(digits, "0")) <= 9
}

func (c *cursor) readMeridiem() bool {
	rest := c.text[c.at:]
	for _, word := range [...]string{"am", "pm", "a.m.", "p.m."} {
		if len(rest) >= len(word) && isWord(rest[:len(word)], word) {
			c.at = c.at + len(word)
			c.meridiem = word[0]
			return true
		}
	}
	return false
}

func (c *cursor) offset() bool {
	c.HasOffset = true
	if c.skip("Z") || c.skip("z") {
		return true
	}
	named := c.skip("UTC") || c.skip("GMT")
	sign := int64(1)
	if c.skip("-") {
		sign = -1
	} else if !c.skip("+") {
		return named
	}
	digits := countDigits(c.text[c.at:])
	hours := numberOf(c.text[c.at : c.at+min(digits, 2)])
	minutes := 0
	shortHour := named && digits == 1 // as in GMT+1
	if digits != 2 && digits != 4 && !shortHour {
		return false
	}
	c.at += min(digits, 2)
	if digits == 4 || c.skip(":") {
		if countDigits(c.text[c.at:]) != 2 {
			return false
		}
		minutes = numberOf(c.text[c.at : c.at+2])
		c.at += 2
	}
	c.Offset = sign * int64(hours*3600+minutes*60)
	return hours <= 18 && minutes < 60
}

func (c *cursor) anyClock(afterDate bool) bool {
	if afterDate {
		if c.at == len(c.text) {
			return true
		}
		if !c.gapAfterDate() {
			return false
		}
	}
	c.HasClock = true
	if !c.number(simd.Hour, 1, 2) || !c.skip(":") || !c.number(simd.Minute, 2, 2) {
		return false
	}
	if c.skip(":") && !c.seconds() {
		return false
	}
	c.spaces()
	if c.readMeridiem() {
		c.spaces()
	}
	return c.at == len(c.text) || afterDate && c.offset()
}

func (c *cursor) gapAfterDate() bool {
	return c.skip("T") || c.skip("t") || c.skip(", ") || c.skip("_") || c.spaces()
}

// seconds reads them with any fraction, after a dot or a comma.
func (c *cursor) seconds() bool {
	if !c.number(simd.Second, 2, 2) || !c.optionalFraction(".") {
		return false
	}
	return c.fraction.digits > 0 || c.optionalFraction(",")
}
