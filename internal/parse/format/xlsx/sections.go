package xlsx

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"arrowfeed/internal/base/pattern"
)

// sections are the parts of a format code between its semicolons. The first that applies shows a number.
type sections []section

type section struct {
	// comparison and limit are its condition, as in [<=99999].
	comparison string
	limit      float64
	// mask, unless empty, is an identifier's text with a slot for each digit.
	mask string
	// bound, unless empty, is the sign before a number, such as <.
	bound    string
	decimals int
	percent  bool
}

// slot stands for a digit in a section's picture. XML cannot hold it, so no literal does.
const slot = "\x00"

var (
	tokens    = pattern.Lazy(`"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general)|.`)
	condition = pattern.Lazy(`^\[([<>=]+) *([-.\d]+)\]$`)
)

// sectionsOf returns nil for a code that shows every number as a quantity.
func sectionsOf(code string) *sections {
	const longestCode = 255
	if len(code) > longestCode || !mayShowText(code) {
		return nil
	}
	var all sections
	for rest := tokens().FindAllString(code, -1); len(rest) > 0; {
		end := slices.Index(rest, ";")
		if end < 0 {
			end = len(rest)
		}
		all = append(all, sectionOf(rest[:end]))
		rest = rest[min(end+1, len(rest)):]
	}
	if !slices.ContainsFunc(all, func(s section) bool { return s.mask != "" || s.bound != "" }) {
		return nil
	}
	return &all
}

// mayShowText spares the usual formats of amounts a closer look.
func mayShowText(code string) bool {
	return strings.ContainsAny(code, "<>≤≥") || strings.Contains(code, "0") && !strings.Contains(code, "0.0") && !strings.Contains(code, "#,#")
}

func sectionOf(tokens []string) (s section) {
	// The picture is what is shown, and the marks are what has a meaning for the number.
	var picture, marks string
	for _, token := range tokens {
		switch {
		case token == "0", token == "#", token == "?", strings.EqualFold(token, "general"):
			picture += slot
			marks += token
		case len(token) == 1 && strings.Contains(".,%/Ee@", token):
			marks += token
		case strings.HasPrefix(token, "[$") && !strings.HasPrefix(token, "[$-"):
			marks += "$"
		case token[0] == '[':
			s.readCondition(token)
		case token[0] == '"':
			picture += strings.Trim(token, `"`)
		case token[0] != '_' && token[0] != '*':
			picture += strings.TrimPrefix(token, `\`)
		}
	}
	prefix, _, hasDigits := strings.Cut(picture, slot)
	switch sign := strings.TrimSpace(prefix); {
	case hasDigits && slices.Contains([]string{"<", ">", "<=", ">=", "≤", "≥"}, sign):
		_, fraction, _ := strings.Cut(marks, ".")
		s.bound = sign
		s.decimals = len(fraction) - len(strings.TrimLeft(fraction, "0"))
		s.percent = strings.Contains(marks, "%")
	case padsWithZeros(marks) && !namesQuantity(picture, prefix):
		s.mask = picture
	}
	return s
}

func (s *section) readCondition(token string) {
	parts := condition().FindStringSubmatch(token)
	if parts == nil {
		return // a colour or a language
	}
	if limit, err := strconv.ParseFloat(parts[2], 64); err == nil {
		s.comparison, s.limit = parts[1], limit
	}
}

func padsWithZeros(marks string) bool {
	return len(marks) > 1 && marks[0] == '0' && strings.Trim(marks, "0#") == ""
}

// namesQuantity reports whether the text around the digits is a unit, a currency, a sign or a thousands mark.
func namesQuantity(picture, prefix string) bool {
	isCurrency := func(r rune) bool { return unicode.Is(unicode.Sc, r) }
	hasUnit := !strings.HasSuffix(picture, slot)
	hasSign := prefix == "+" || prefix == "-"
	hasWord := strings.HasSuffix(prefix, " ") && strings.ContainsFunc(prefix, unicode.IsLetter)
	groupsThousands := strings.ReplaceAll(picture, " "+slot+slot+slot, "") == slot
	return hasUnit || hasSign || hasWord || groupsThousands || strings.ContainsFunc(picture, isCurrency)
}

// choose returns the section that shows a number, and the number as that section has it.
func (all sections) choose(n float64) (section, float64) {
	if all[0].comparison != "" {
		for _, s := range all {
			if s.holds(n) {
				return s, n
			}
		}
		return section{}, n
	}
	switch {
	case n < 0 && len(all) > 1:
		// Laboratories store a detection limit as its negative, to be shown by 0.00;"<"0.00.
		if all[0].bound == "" && all[1].bound != "" {
			return all[1], -n
		}
	case n == 0 && len(all) > 2 && all[0].mask == "":
		return all[2], n
	}
	return all[0], n
}

func (s section) holds(n float64) bool {
	relation := "="
	if n < s.limit {
		relation = "<"
	} else if n > s.limit {
		relation = ">"
	}
	return s.comparison == "" || strings.Contains(s.comparison, relation)
}

// appendBound writes a bound with the decimals that it shows, and any more that it has.
func (s section) appendBound(dst []byte, n float64) []byte {
	if s.percent {
		n *= 100
	}
	// Spreadsheets show 15 digits, which hides the error of a binary fraction.
	if rounded, err := strconv.ParseFloat(strconv.FormatFloat(n, 'e', 14, 64), 64); err == nil {
		n = rounded
	}
	_, fraction, _ := strings.Cut(strconv.FormatFloat(n, 'f', -1, 64), ".")
	dst = strconv.AppendFloat(append(dst, s.bound...), n, 'f', max(s.decimals, len(fraction)), 64)
	if s.percent {
		dst = append(dst, '%')
	}
	return dst
}

// isIdentifier reports whether a number goes into a mask with nothing lost.
func isIdentifier(n float64) bool { return n >= 0 && n < 1<<53 && n == math.Trunc(n) }

// appendMasked puts a number's digits into the slots from the right. The first slot takes any that are left over.
func (s section) appendMasked(dst []byte, n float64) []byte {
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], int64(n), 10)
	start := len(dst)
	dst = append(dst, s.mask...)
	first := start + bytes.IndexByte(dst[start:], slot[0])
	for i := len(dst) - 1; i >= first; i-- {
		if dst[i] != slot[0] {
			continue
		}
		dst[i] = '0'
		if last := len(digits) - 1; last >= 0 {
			dst[i] = digits[last]
			digits = digits[:last]
		}
	}
	return slices.Insert(dst, first, digits...)
}
