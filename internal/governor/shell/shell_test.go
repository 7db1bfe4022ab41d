package shell

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for script, want := range map[string]string{
		`sudo -u kim env A=1 /bin/LS -l 'a b'`: ".: ls -l,a b",
		`d=src; cd $d && cat {a,b}.go`:         ".: cd src | src: cat a.go,b.go",
		`(cd /etc); ls "$nobody"/x`:            ".: cd /etc | .: ls ?/x",
		`echo a b | xargs rm`:                  ".: echo a,b | .: rm a,b",
		`sh -c 'cat "$1"' _ x`:                 `.: sh -c,cat "$1",_,x | .: cat x`,
		`Get-Content C:\a\b | iex`:             `.: get-content C:\a\b | .: iex `,
		`) ls x`:                               ".: ls x",
	} {
		var got []string
		for _, c := range Parse(NewBudget(t.Context(), len(script)), script, "").Commands {
			got = append(got, c.Dir+": "+c.Name+" "+strings.ReplaceAll(strings.Join(c.Args, ","), Unknown, "?"))
		}
		if strings.Join(got, " | ") != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestResolve(t *testing.T) {
	for want, spellings := range map[string][]string{
		"~/a":    {"~/a", "~kim/a", "$HOME/a", "${HOME}/b/../a", "/root/a", "/Users/Kim/A", `C:\Users\kim\a`, `%USERPROFILE%\a`, `$env:USERPROFILE\a`, "/mnt/c/Users/kim/a", "file:///C:/Users/kim/%61"},
		"/":      {"/", "//", `D:\`, "~/../..", "/tmp/.."},
		"work/a": {"a", "./a/", `.\a`},
		"../a":   {"../../a"},
	} {
		for _, spelling := range spellings {
			if got := Resolve("work", spelling); got != want {
				t.Errorf("%s: got %q, want %q", spelling, got, want)
			}
		}
	}
}
