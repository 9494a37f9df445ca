package report

import "fmt"

// Level says whether a notice needs a look.
type Level string

const (
	// Info is for what was passed over or assumed as users would expect, such as a title above the table.
	Info Level = "info"
	// Warning is for rows or values that may not be as their reader wants them, until a setting is changed.
	Warning Level = "warning"
)

// Notice is something that was assumed, skipped or tolerated.
type Notice struct {
	Level Level  `json:"level"`
	Text  string `json:"text"`
}

// Infof words a notice of the level Info.
func Infof(format string, args ...any) Notice { return Notice{Info, fmt.Sprintf(format, args...)} }

// Warnf words a notice of the level Warning.
func Warnf(format string, args ...any) Notice { return Notice{Warning, fmt.Sprintf(format, args...)} }
