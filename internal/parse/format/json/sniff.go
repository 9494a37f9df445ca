package json

import (
	"bytes"
	"slices"
	"strings"

	"arrowfeed/internal/parse/cells"
)

// probe returns a parser over a copy of the start of a text.
func probe(head []byte, maxDepth int) *parser {
	p := &parser{maxDepth: maxDepth}
	p.setText(slices.Concat(head, make([]byte, cells.Pad)))
	return p
}

func (p *parser) end() int { return len(p.data) - cells.Pad }

// Sniff reports whether a text starts as JSON does, and not as a table whose first cell has a bracket.
func Sniff(head []byte) bool {
	const deepEnough = 8
	text := withoutComments(head)
	if len(text) == 0 {
		return false
	}
	opens := isOpener(text[0])
	if !opens && !hasObjectLines(text) {
		return false
	}
	p := probe(text, deepEnough)
	// Whatever the first line is, two good ones after it decide.
	second := p.nextLine(0)
	if p.isLine(second) && p.isLine(p.nextLine(second)) && p.data[second] == '{' {
		return true
	}
	if !opens {
		return false
	}
	end := p.skip(0, 0)
	switch {
	case end >= 0:
		return !isFirstCell(text[:end], text[end:])
	case ^end >= p.end() || p.passed != withinLimits:
		return true
	}
	return isMeantAsJSON(text[:^end+1])
}

// withoutComments skips to the content. JSON under a comment or a code fence is broken JSON, and not a table.
func withoutComments(head []byte) []byte {
	const space = " \t\r\n"
	text := bytes.TrimLeft(head, space)
	for startsWithAny(text, "//", "#", "```") {
		_, text, _ = bytes.Cut(text, []byte("\n"))
		text = bytes.TrimLeft(text, space)
	}
	return text
}

func startsWithAny(text []byte, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) })
}

func hasObjectLines(text []byte) bool {
	return bytes.Contains(text, []byte("}\n{\"")) || bytes.Contains(text, []byte("}\r\n{\""))
}

func hasKey(text []byte) bool { return bytes.Contains(text, []byte(`":`)) }

// isFirstCell reports whether what follows a valid value makes it the start of a table.
func isFirstCell(value, after []byte) bool {
	restOfLine, _, _ := bytes.Cut(after, []byte("\n"))
	restOfLine = bytes.TrimSpace(restOfLine)
	if len(restOfLine) > 1 && strings.ContainsRune(",;|", rune(restOfLine[0])) {
		return true
	}
	next := bytes.TrimSpace(after)
	return len(next) > 0 && !isOpener(next[0]) && !hasKey(value)
}

// isMeantAsJSON judges a text that is valid up to its last byte.
func isMeantAsJSON(text []byte) bool {
	compact := bytes.Join(bytes.Fields(text), nil)
	return hasKey(compact) || startsWithAny(compact, "[{", "[[", "{'")
}

func (p *parser) nextLine(at int) int {
	if found := bytes.IndexByte(p.data[at:], '\n'); found >= 0 {
		return skipSpace(p.data, at+found)
	}
	return p.end()
}

// isLine reports whether an object or array starts at a position, and is all that is on the rest of its line.
func (p *parser) isLine(at int) bool {
	if !isOpener(p.data[at]) {
		return false
	}
	end := p.skip(at, 0)
	return end >= 0 && !bytes.Contains(p.data[at:end], []byte("\n")) && skipSpace(p.data, end) == p.nextLine(end)
}
