package settings

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// Whitespace is the delimiter that stands for runs of blanks.
const Whitespace = "whitespace"

var namedCharacters = map[string]string{
	"comma": ",", "tab": "\t", `\t`: "\t", "semicolon": ";", "pipe": "|", "space": " ", "colon": ":",
}

// Delimiter is what separates fields: one character, Whitespace, or a regular expression.
type Delimiter struct {
	Text    string
	Pattern *regexp.Regexp // set when Text is a regular expression
}

// DelimiterName is the setting for a delimiter: its name, if it has one.
func DelimiterName(text string) Literal {
	for name, character := range namedCharacters {
		if character == text && name != `\t` {
			return Literal(name)
		}
	}
	return Literal(text)
}

// ParseDelimiter reads the `delimiter` setting.
func ParseDelimiter(setting Literal) (Delimiter, error) {
	text := string(setting)
	if character, named := namedCharacters[text]; named {
		text = character
	}
	if text == "\n" || text == "\r" {
		return Delimiter{}, fmt.Errorf("%q ends a line, so it cannot separate fields", text)
	}
	if text == Whitespace || utf8.RuneCountInString(text) == 1 {
		return Delimiter{Text: text}, nil
	}
	pattern, err := regexp.Compile(text)
	if err != nil {
		return Delimiter{}, fmt.Errorf("more than one character is read as a regular expression, and this is not one: %w", err)
	}
	if matchesEmpty(text) {
		return Delimiter{}, fmt.Errorf("the regular expression %q matches empty text; escape its special characters, or use + for *", text)
	}
	return Delimiter{Text: text, Pattern: pattern}, nil
}

// matchesEmpty also finds patterns such as \b, which match nothing in an empty string.
func matchesEmpty(pattern string) bool {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil && nullable(tree.Simplify())
}

func nullable(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
		return false
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, nullable)
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !nullable(sub) })
	default:
		return true
	}
}
