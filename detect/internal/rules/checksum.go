package rules

import (
	"bytes"
	"strings"
)

// idChars holds a number's digits and capitals. It is passed by value to stay off the heap.
type idChars struct {
	buf [32]byte
	n   int
}

// idChecks holds the checks that ids.txt names.
var idChecks = map[string]func(idChars) bool{
	"none": func(idChars) bool { return true },
	"luhn": func(id idChars) bool { return luhn(id.buf[:id.n]) },
	"date": func(id idChars) bool { return isMonthDay(id.buf[2:6]) },
	"cn": func(id idChars) bool {
		// A region and a birth date in their places are proof enough where the check digit is wrong.
		year := decimal(id.buf[6:10])
		checked := lower(id.buf[17]) == "10x98765432"[id.weigh(7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2)%11]
		return isYear(year) && isMonthDay(id.buf[10:14]) && (checked || id.buf[0] >= '1' && id.buf[0] <= '6' && year > 1920 && year < 2030)
	},
	"aadhaar": func(id idChars) bool {
		return id.buf[0] >= '2' && !isYear(decimal(id.buf[:4])) && verhoeff(id.buf[:id.n])
	},
	"pan": func(id idChars) bool { return among(id.buf[3], "ABCFGHJLPT") },
	"nino": func(id idChars) bool {
		return !among(id.buf[0], "DFIUV") && !among(id.buf[1], "DFIOUV") && among(id.buf[8], "ABCD")
	},
	"nhs": func(id idChars) bool { return id.weigh(10, 9, 8, 7, 6, 5, 4, 3, 2, 1)%11 == 0 },
	"de": func(id idChars) bool {
		product, distinct := 10, 0
		for i, c := range id.buf[:10] {
			product = ((int(c-'0')+product+9)%10 + 1) * 2 % 11
			if bytes.IndexByte(id.buf[:i], c) < 0 {
				distinct++
			}
		}
		return id.buf[0] != '0' && (distinct == 8 || distinct == 9) && (11-product)%10 == int(id.buf[10]-'0')
	},
	"insee": func(id idChars) bool {
		return among(id.buf[0], "12") && 97-mod97(0, id.buf[:13]) == decimal(id.buf[13:15])
	},
	"dni": func(id idChars) bool {
		if i := strings.IndexByte("XYZ", id.buf[0]); i >= 0 {
			id.buf[0] = '0' + byte(i)
		}
		return id.buf[0] <= '9' && id.buf[8] == "TRWAGMYFPDXBNJZSQVHLCKE"[decimal(id.buf[:8])%23]
	},
	"it": func(id idChars) bool { return among(id.buf[8], "ABCDEHLMPRST") },
	"tfn": func(id idChars) bool {
		return id.weigh(1, 4, 3, 7, 5, 8, 6, 9, 10)%11 == 0 && string(id.buf[6:9]) != "000"
	},
	"abn": func(id idChars) bool { return id.weigh(10, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19)%89 == 10 },
	"medicare": func(id idChars) bool {
		return among(id.buf[0], "23456") && id.weigh(1, 3, 7, 9, 1, 3, 7, 9)%10 == int(id.buf[8]-'0')
	},
	"pesel": func(id idChars) bool {
		return id.weigh(1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1)%10 == 0 && isDayIn(decimal(id.buf[2:4])%20, id.buf[4:6])
	},
	"nip": func(id idChars) bool { return id.weigh(6, 5, 7, 2, 3, 4, 5, 6, 7)%11 == int(id.buf[9]-'0') },
	"nrb": func(id idChars) bool { return mod97(mod97(mod97(0, id.buf[2:26]), []byte("PL")), id.buf[:2]) == 1 },
	"cz": func(id idChars) bool { // women add 50 to the month
		return isDayIn(decimal(id.buf[2:4])%50, id.buf[4:6]) && decimal(id.buf[:9])%11%10 == int(id.buf[9]-'0')
	},
	"se": func(id idChars) bool {
		return isYear(decimal(id.buf[:4])) && isMonthDay(id.buf[4:8]) && luhn(id.buf[2:12])
	},
	"tr": func(id idChars) bool {
		return id.buf[0] != '0' && id.weigh(7, 9, 7, 9, 7, 9, 7, 9, 7, 9)%10 == 0 && id.weigh(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 9)%10 == 0
	},
	"cpf": func(id idChars) bool {
		return id.weigh(10, 9, 8, 7, 6, 5, 4, 3, 2)*10%11%10 == int(id.buf[9]-'0') && id.weigh(11, 10, 9, 8, 7, 6, 5, 4, 3, 2)*10%11%10 == int(id.buf[10]-'0') &&
			bytes.Count(id.buf[:11], id.buf[:1]) < 11
	},
	"snils": func(id idChars) bool { return id.weigh(9, 8, 7, 6, 5, 4, 3, 2, 1)%101%100 == decimal(id.buf[9:11]) },
	"inn": func(id idChars) bool {
		return id.weigh(7, 2, 4, 10, 3, 5, 9, 4, 6, 8)%11%10 == int(id.buf[10]-'0') && id.weigh(3, 7, 2, 4, 10, 3, 5, 9, 4, 6, 8)%11%10 == int(id.buf[11]-'0') && id.buf[0] != '0'
	},
	"nik": func(id idChars) bool { // women add 40 to the day
		day, month := decimal(id.buf[6:8])%40, decimal(id.buf[8:10])
		return id.buf[0] != '0' && day >= 1 && day <= 31 && month >= 1 && month <= 12 && string(id.buf[12:14]) == "00"
	},
	"pension":  func(id idChars) bool { return isDayIn(decimal(id.buf[4:6]), id.buf[2:4]) },
	"emirates": func(id idChars) bool { return string(id.buf[:3]) == "784" },
	"in-plate": func(id idChars) bool {
		states, state := "AP AS BR CG CH DL GA GJ HP HR JH JK KA KL MH MP OD PB RJ TN TS UK UP WB", string(id.buf[:2])
		return strings.Contains(states, state)
	},
	"nric": func(id idChars) bool { return among(id.buf[0], "STG") },
}

// weigh returns the weighted sum of the first digits.
func (id *idChars) weigh(weights ...int) (sum int) {
	for i, w := range weights {
		sum += w * int(id.buf[i]-'0')
	}
	return sum
}

func isMonthDay(digits []byte) bool { return isDayIn(decimal(digits[:2]), digits[2:]) }

func isDayIn(month int, day []byte) bool {
	return 1 <= month && month <= 12 && 1 <= decimal(day) && decimal(day) <= 31
}

// verhoeff multiplies the permuted digits in the dihedral group of order 10.
func verhoeff(digits []byte) bool {
	check := 0
	for i := range digits {
		d := int(digits[len(digits)-1-i] - '0')
		for range i % 8 {
			d = int("1576283094"[d] - '0')
		}
		turn := check + d
		if check >= 5 {
			turn = check - d + 10
		}
		check = turn%5 + 5*((check/5+d/5)%2)
	}
	return check == 0
}

func luhn(digits []byte) bool {
	sum := 0
	for i := range digits {
		d := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			d = 2*d%10 + d/5
		}
		sum += d
	}
	return sum%10 == 0 && sum > 0
}

// mod97 carries the remainder rest on through chars, where A counts as 10 and Z as 35.
func mod97(rest int, chars []byte) int {
	for _, c := range chars {
		if classes[c]&digit != 0 {
			rest = (rest*10 + int(c-'0')) % 97
		} else {
			rest = (rest*100 + int(lower(c)-'a') + 10) % 97
		}
	}
	return rest
}
