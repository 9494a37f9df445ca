// Package pattern compiles regular expressions when they are first used, so that starting the program does not.
package pattern

import (
	"regexp"
	"sync"
)

// Lazy panics on first use if the expression is not valid.
func Lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
