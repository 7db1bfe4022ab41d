package extract

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// builtinFormats returns those of Excel's numbered formats that change what a number means.
func builtinFormats() map[int]string {
	codes := map[int]string{5: "$0", 6: "$0", 7: "$0", 8: "$0", 9: "0%", 10: "0%", 18: "h", 19: "h", 20: "h", 21: "h", 45: "s", 46: "h", 47: "s"}
	for _, id := range []int{14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58} {
		codes[id] = "y"
	}
	return codes
}

// decoration matches the parts of a format that are not about the number: quoted words, colours, locales and padding.
var decoration = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|(?i)general`) })

// formatNumber writes a cell's number so that a detector can tell what it is: a date as a date,
// 219099999 as 219-09-9999 if its format says so, and a card's number in full. It never rounds as a format would.
func formatNumber(n float64, code string, from1904 bool) string {
	const lastDay = 2958465 // in the year 9999
	code, _, _ = strings.Cut(code, ";")
	bare := ""
	if code != "" {
		bare = strings.ToLower(decoration().ReplaceAllString(code, ""))
	}
	digits := plainNumber(n)
	switch mask := strings.NewReplacer(`\`, "", `"`, "").Replace(code); {
	case strings.ContainsAny(bare, "ydhs") && n >= 0 && n <= lastDay:
		return formatDate(n, strings.ContainsAny(bare, "yd"), from1904)
	case strings.Contains(bare, "%"):
		return plainNumber(100*n) + "%"
	case strings.Contains(mask, "0") && strings.Trim(mask, "0#-()+ ") == "" && strings.Trim(digits, "0123456789") == "":
		return fillMask(mask, digits)
	}
	for _, currency := range []string{"€", "£", "¥", "₹", "$"} {
		if strings.Contains(strings.ReplaceAll(code, "[$", "["), currency) {
			return currency + strconv.FormatFloat(n, 'f', 2, 64)
		}
	}
	return digits
}

// plainNumber leaves out the noise in a fraction's last digits, which could pass for a card's number.
func plainNumber(n float64) string {
	if n == math.Trunc(n) && math.Abs(n) < 1e20 {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return strconv.FormatFloat(n, 'g', 12, 64)
}

func formatDate(days float64, hasDay, from1904 bool) string {
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	whole, fraction := math.Modf(days)
	at := epoch.AddDate(0, 0, int(whole)).Add(time.Duration(fraction * float64(24*time.Hour))).Round(time.Second)
	switch {
	case !hasDay:
		return at.Format(time.TimeOnly)
	case fraction == 0:
		return at.Format(time.DateOnly)
	}
	return at.Format(time.DateTime)
}

// fillMask puts digits into a mask such as 000-00-0000, from the right. Those left over go in front.
func fillMask(mask, digits string) string {
	filled := []byte(mask)
	for i := len(filled) - 1; i >= 0 && digits != ""; i-- {
		if filled[i] == '0' || filled[i] == '#' {
			filled[i], digits = digits[len(digits)-1], digits[:len(digits)-1]
		}
	}
	return digits + strings.ReplaceAll(string(filled), "#", "")
}
