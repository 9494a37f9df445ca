package simd

import (
	"sync"
	"time"
)

// calendar turns a date into days since 1970. gen/ knows the order of these fields.
type calendar struct {
	dates [2][512]int16                   // by leap year and month*32+day: the day of the year from 0, or -1
	years [LastYear - FirstYear + 1]int32 // twice the year's first day, plus 1 in a leap year
}

var gregorian = sync.OnceValue(func() *calendar {
	var c calendar
	for leap, year := range []int{2001, 2004} {
		for i := range c.dates[leap] {
			c.dates[leap][i] = -1
			if date := time.Date(year, time.Month(i/32), i%32, 0, 0, 0, 0, time.UTC); date.Year() == year && date.Day() == i%32 {
				c.dates[leap][i] = int16(date.YearDay() - 1)
			}
		}
	}
	for i := range c.years {
		first := time.Date(FirstYear+i, 1, 1, 0, 0, 0, 0, time.UTC)
		c.years[i] = int32(first.Unix()/86400*2) + int32(first.AddDate(1, 0, -1).YearDay()-365)
	}
	return &c
})
