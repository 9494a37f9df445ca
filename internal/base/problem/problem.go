// Package problem collects what is wrong with settings, so that one run reports it all.
package problem

import (
	"fmt"
	"slices"
	"strings"
)

// Problem is one invalid setting.
type Problem struct {
	Key     string // a path, such as columns[2].type
	Message string
}

func (p Problem) Error() string { return p.Key + ": " + p.Message }

// List holds problems in the order in which they were found.
type List []Problem

// Add notes a problem.
func (l *List) Add(key, format string, args ...any) {
	*l = append(*l, Problem{key, fmt.Sprintf(format, args...)})
}

// Require notes a problem unless ok.
func (l *List) Require(ok bool, key, format string, args ...any) {
	if !ok {
		l.Add(key, format, args...)
	}
}

// Check notes an error, if there is one.
func (l *List) Check(key string, err error) { l.Require(err == nil, key, "%v", err) }

// OneOf requires one of the allowed values.
func (l *List) OneOf(key, value string, allowed ...string) {
	l.Require(slices.Contains(allowed, value), key, "%q is not one of %s", value, strings.Join(allowed, ", "))
}

// UnsetOrOneOf is OneOf for a key that may be left out.
func (l *List) UnsetOrOneOf(key, value string, allowed ...string) {
	if value != "" {
		l.OneOf(key, value, allowed...)
	}
}

// Within requires a number from least to most.
func (l *List) Within(key string, value, least, most int64) {
	l.Require(least <= value && value <= most, key, "%d is out of range; use a number from %d to %d", value, least, most)
}
