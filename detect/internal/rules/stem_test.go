package rules

import "testing"

func TestStemSet(t *testing.T) {
	var set stemSet[struct{}]
	for _, entry := range []string{"*passwort", "парол*", "mật khẩu", "şifre*", "né le", "차 번호", "id", "numer* konta"} {
		set.add(entry, struct{}{})
	}
	for text, want := range map[string]bool{
		"Routerpasswort": true, "Passwortmanager": false,
		"с ПАРОЛЕМ": true, "Пароль": true, "беспарольный": false,
		"MẬT KHẨU": true, "mat khau": true, "ŞİFREM": true, "sifrem": true,
		"Né le": true, "je ne le sais pas": false, // a short entry keeps its accents
		"차번호는": true, "차 번호": true,
		"IDは": true, "idea": false,
		"numeru konta": true, "numer kontaktowy": false,
	} {
		if got := set.within(text); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
