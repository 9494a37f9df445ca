package xlsx

import (
	"math"
	"time"
)

// falseLeapDayError stands for the day that only the 1900 system has.
const falseLeapDayError = "#1900-02-29"

// appendMoment writes a serial number in ISO 8601, to the millisecond that workbooks keep. It reports false for a number that is no date.
func appendMoment(dst []byte, serial float64, s style, epoch1904 bool) ([]byte, bool) {
	const (
		millisPerDay       = 86_400_000
		start1900, start04 = -25569, -24107 // days since 1970
		// The 1900 system counts a 29 February in 1900.
		falseLeapDay = 60
	)
	if !(serial >= 0 && serial < 3e6) {
		return dst, false
	}
	millis := int64(math.Round(serial * millisPerDay))
	days := millis / millisPerDay
	if s.dateOrClock && days == 0 {
		s = style{clock: true}
	}
	layout := "2006-01-02T15:04:05.999"
	switch {
	case days == 0 && s.clock && (!s.date || !epoch1904):
		layout = "15:04:05.999"
	case millis == millisPerDay && !s.date:
		return append(dst, "24:00:00"...), true
	case !s.clock && millis%millisPerDay == 0:
		layout = "2006-01-02"
	}
	start := int64(start1900)
	switch {
	case epoch1904:
		start = start04
	case days == falseLeapDay:
		return append(dst, falseLeapDayError...), true
	case days < falseLeapDay:
		start++
	}
	moment := time.UnixMilli(millis + start*millisPerDay).UTC()
	if moment.Year() > 9999 {
		return dst, false
	}
	return moment.AppendFormat(dst, layout), true
}
