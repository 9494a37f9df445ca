package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/schema"
)

func days(s *slots) [][]byte {
	s.converted.offsets = sized(s.converted.offsets, len(s.words))
	for i, word := range s.words {
		s.converted.offsets[i] = int32(word)
	}
	return [][]byte{arrow.GetBytes(s.converted.offsets)}
}

func clocks(unit time.Duration) func(*slots) [][]byte {
	perDay := int64(24 * time.Hour / unit)
	return func(s *slots) [][]byte {
		for i, word := range s.words {
			nanos := word * int64(unit)
			s.words[i] = 0
			switch {
			case word < 0 || word >= perDay:
				s.reject(i, fmt.Sprintf("%d × %s", word, unit), "is not a time of day")
			case nanos%1000 != 0:
				s.reject(i, time.Unix(0, nanos).UTC().Format("15:04:05.000000000"), "is finer than a microsecond")
			default:
				s.words[i] = nanos / 1000
			}
		}
		return words(s)
	}
}

func milliseconds(s *slots) [][]byte {
	for i, word := range s.words {
		if word > math.MaxInt64/1000 || word < math.MinInt64/1000 {
			s.reject(i, fmt.Sprintf("%d ms", word), "is too far from 1970 for a timestamp")
			word = 0
		}
		s.words[i] = word * 1000
	}
	return words(s)
}

// int96 reads the nanoseconds of a day, and then its Julian number.
func int96(stored []byte) time.Time {
	const julian1970, secondsPerDay = 2440588, 24 * 60 * 60
	day := int64(int32(binary.LittleEndian.Uint32(stored[8:]))) - julian1970
	return time.Unix(day*secondsPerDay, int64(binary.LittleEndian.Uint64(stored))).UTC()
}

// int96Target takes nanoseconds only if the sample needs them, since they cannot hold a date such as 9999-12-31.
func int96Target(sample *values) target {
	t := schema.Type{Kind: schema.Timestamp}
	for i := range sample.len() {
		t.Nanos = t.Nanos || int96(sample.at(i)).Nanosecond()%1000 != 0
	}
	return target{Type: t, convert: func(s *slots) [][]byte {
		s.newWords(1)
		for i, valid := range s.valid {
			if valid == 0 {
				continue
			}
			moment := int96(s.at(i))
			if count, exact := sinceEpoch(moment, t.Nanos); exact {
				s.words[i] = count
			} else {
				s.reject(i, moment.Format("2006-01-02T15:04:05.999999999"), "does not fit "+t.String())
			}
		}
		return words(s)
	}}
}

func sinceEpoch(moment time.Time, nanos bool) (count int64, exact bool) {
	if nanos {
		return moment.UnixNano(), time.Unix(0, moment.UnixNano()).Equal(moment)
	}
	return moment.UnixMicro(), time.UnixMicro(moment.UnixMicro()).Equal(moment)
}
