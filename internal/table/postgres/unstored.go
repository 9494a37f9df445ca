package postgres

import (
	"encoding/json"
	"strings"

	"arrowfeed/internal/base/jsontext"
	"arrowfeed/internal/schema"
)

// What a column cannot hold is kept in _rescued, as text by column name under one
// key. Names and texts are escaped there, since jsonb cannot hold a NUL either.

const (
	unstoredKey = "unstored"
	hasUnstored = schema.Rescued + " -> '" + unstoredKey + "' is not null"
)

type unstoredValue struct{ column, text string }

var (
	escape   = strings.NewReplacer(`\`, `\\`, "\x00", `\0`).Replace
	unescape = strings.NewReplacer(`\\`, `\`, `\0`, "\x00").Replace
)

// appendEntry writes a row's entry, which may be "", with its unstored values. An entry with a NUL is one of those itself.
func appendEntry(dst []byte, entry string, unstored []unstoredValue) []byte {
	start := len(dst)
	dst = append(dst, entry...)
	if replaceNULs(dst[start:]) {
		unstored = append(unstored, unstoredValue{schema.Rescued, entry})
	}
	switch {
	case len(unstored) == 0:
		return dst
	case entry == "":
		dst = append(dst, '{')
	default:
		dst[len(dst)-1] = ','
	}
	dst = append(dst, `"`+unstoredKey+`":{`...)
	for _, value := range unstored {
		dst = append(jsontext.AppendQuoted(dst, escape(value.column)), ':')
		dst = append(jsontext.AppendQuoted(dst, escape(value.text)), ',')
	}
	return append(dst[:len(dst)-1], "}}"...)
}

// splitEntry is the inverse of appendEntry.
func splitEntry(stored []byte) (entry string, unstored map[string]string, err error) {
	if stored == nil {
		return "", nil, nil
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(stored, &members); err != nil || members[unstoredKey] == nil {
		return string(stored), nil, err
	}
	var escaped map[string]string
	if err := json.Unmarshal(members[unstoredKey], &escaped); err != nil {
		return "", nil, err
	}
	unstored = map[string]string{}
	for column, text := range escaped {
		unstored[unescape(column)] = unescape(text)
	}
	delete(members, unstoredKey)
	if entry, kept := unstored[schema.Rescued]; kept || len(members) == 0 {
		return entry, unstored, nil
	}
	rest, err := json.Marshal(members)
	return string(rest), unstored, err
}
