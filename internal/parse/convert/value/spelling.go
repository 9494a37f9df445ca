package value

import (
	"net/netip"

	"arrowfeed/internal/schema"
)

// IsGroupedIdentifier reports whether text may be an IP address or a telephone
// number, and so is no sign that its column holds numbers in groups of three.
func IsGroupedIdentifier(text []byte) bool {
	if len(text) < len("555 123 456") || len(text) > len("255.255.255.255") {
		return false
	}
	_, err := netip.ParseAddr(string(text))
	return err == nil || isTelephoneNumber(text)
}

func isTelephoneNumber(text []byte) bool {
	return len(text) == len("555 123 456") && text[3] == ' ' && text[7] == ' ' && isDigit(text[0])
}

// GroupMarks are the characters that may stand between thousands.
var GroupMarks = []string{",", ".", " ", "\u00a0", "\u202f", "'", "’"}

// NumberSpellings lists the spellings that read text, given the decimal and
// grouping marks that are allowed. Each names a grouping mark only if text has one.
func NumberSpellings(text []byte, decimals, groups []string) []schema.Spelling {
	if len(text) == 0 || (text[0]|0x20)-'a' < 26 {
		return nil
	}
	var found []schema.Spelling
	n := Number{Plain: make([]byte, 0, 32)}
	for _, decimal := range decimals {
		spelling := schema.Spelling{Decimal: decimal}
		if n.Parse(text, &spelling) {
			found = append(found, spelling)
			continue
		}
		for _, spelling.Thousands = range groups {
			if spelling.Thousands != decimal && n.Parse(text, &spelling) {
				found = append(found, spelling)
			}
		}
	}
	return found
}
