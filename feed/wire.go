package feed

import "arrowfeed/feed/wire"

// Names of the headers on the output stream, for programs that subscribe to it themselves.
const (
	HeaderVersion    = wire.HeaderVersion
	HeaderSource     = wire.HeaderSource
	HeaderFirstRow   = wire.HeaderFirstRow
	HeaderRows       = wire.HeaderRows
	HeaderSchema     = wire.HeaderSchema
	HeaderEnd        = wire.HeaderEnd
	HeaderReport     = wire.HeaderReport
	HeaderGeneration = wire.HeaderGeneration
	HeaderReplaces   = wire.HeaderReplaces
	HeaderContinues  = wire.HeaderContinues
	HeaderAttempt    = wire.HeaderAttempt
)

// Fixed values of headers.
const (
	ContentType = wire.ContentType
	Version     = wire.Version
	EndOK       = wire.EndOK
	EndFailed   = wire.EndFailed
)

// Report is the JSON in HeaderReport.
type Report = wire.Report

// Level says whether one of a Report's notices needs a look.
type Level = wire.Level

// The levels of notices.
const (
	Info    = wire.Info
	Warning = wire.Warning
)
