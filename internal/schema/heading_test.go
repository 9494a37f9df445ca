package schema

import "testing"

func TestHeadingZone(t *testing.T) {
	for want, headings := range map[string][]string{
		"-05:00":        {"Date Time, GMT-05:00", "Time (UTC−5)", "Date (GMT-5) | Time (GMT-5)", "Local time (UTC -0500)"},
		"+05:30":        {"at UTC+0530", "at [GMT+5:30]"},
		"UTC":           {"Time (UTC)", "created_utc", "StartUTC", "utcTime", "GMT+00:00"},
		"Europe/Berlin": {"Zeit (Europe/Berlin)"},
		"": {"outcome", "mgmt date", "Time (GMT/BST)", "Etc/GMT+5", "UTC+5.5", "UTC+1/+2", "gmt_minus_5", "gmt_0500", "time (not UTC)",
			"utc_to_local", "Date (UTC) | Time (GMT+2)", "Time (CST)", "OUTCOME", "at (UTC-05:00) Eastern Time", "Time (GMT Standard Time)", "UTC+123456"},
	} {
		for _, heading := range headings {
			if got := HeadingZone(heading); got != want {
				t.Errorf("%q names %q, want %q", heading, got, want)
			}
		}
	}
}

func TestHeadingOrder(t *testing.T) {
	for want, headings := range map[string][]string{
		"dmy": {"dd.mm.yy", "Datum (TT.MM.JJJJ)", "Date JJ/MM/AAAA", "date_ddmmyyyy", "d/m/yyyy hh:mm"},
		"mdy": {"Date (MM/DD/YYYY)", "m/d/yy"},
		"ymd": {"yy/mm/dd", "JJ.MM.TT"},
		"":    {"YYYY-MM-DD", "mm/yyyy", "JJ.MM.JJ", "dd/mm/yyyy or mm/dd/yyyy", "Maand"},
	} {
		for _, heading := range headings {
			if got := HeadingOrder(heading); got != want {
				t.Errorf("%q gives %q, want %q", heading, got, want)
			}
		}
	}
}
