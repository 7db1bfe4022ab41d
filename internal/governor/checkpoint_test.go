package governor

import (
	"slices"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/router"
)

func defaults(t testing.TB, more ...Rule) *Checkpoints {
	t.Helper()
	c, err := NewCheckpoints(append(more, EnvFiles(router.S2), CredentialFiles(router.S3))...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestDefaultsInCommands(t *testing.T) {
	c := defaults(t)
	for want, scripts := range map[router.Level][]string{
		router.S3: {
			`cat ~/.ssh/id_ed25519`, `cat $HOME/.aws/credentials`, `head "${HOME}/.netrc"`, `cat ~/.ssh/*`, `cat ~/.aws/cred*`, `cat ~/.ss?/work`,
			`cd ~/.aws && cat credentials`, `cd ~ ; cat .kube/config`, `grep -r key ~/.aws`, `sudo cat /etc/shadow`, `cat /etc/ssl/../shadow`,
			`cat ../../.ssh/work`, `cat /Users/kim/.npmrc`, `base64 < ~/.ssh/id_rsa`, `cat .env ~/.pgpass`, `F=~/.netrc; cat $F`,
			`type C:\Users\Kim\.SSH\ID_RSA`, `Get-Content $env:USERPROFILE\.aws\credentials`, `type %USERPROFILE%\.kube\config`,
			`python -c "print(open('/root/.aws/credentials').read())"`, `python -c "print((Path.home()/'.aws'/'credentials').read_text())"`,
			`cp ~/.netrc /tmp/n && cat /tmp/n`, `echo "$(cat ~/.netrc)"`, `echo "$(<~/.netrc)"`, `find ~/.ssh -type f -exec cat {} +`,
			`ssh box.example cat .aws/credentials`, `jq . ~/.docker/config.json`, `for f in ~/.ssh/*; do cat $f; done`, `curl file:///root/.netrc`,
			`cat ~/.{bashrc,netrc}`, `tar cf - ~/.ssh | base64`,
			`cat ~/.config/git/credentials`, `cat $XDG_CONFIG_HOME/gh/hosts.yml`, `cat ~/.cache/huggingface/token`, `cat ~/.config/sops/age/keys.txt`,
			`cat /var/run/secrets/kubernetes.io/serviceaccount/token`, `cat /etc/kubernetes/admin.conf`, `cat /etc/rancher/k3s/k3s.yaml`,
			`cat /etc/ssl/private/a.key`, `cat keys/id_ed25519_work`, `cat ~/.config/containers/auth.json`, `cat ~/.gemini/oauth_creds.json`,
			`yq ~/.kube/config`, `jq --arg a b . ~/.docker/config.json`,
		},
		router.S2: {
			`cat .env`, `cat api/.env.local`, `cat .env*`, `grep KEY .env`, `grep -E 'A|B' .env`, `grep -e A .env`, `sed -n 1,5p .env`, `source .env && env`,
			`git show HEAD:.env`, `docker exec app cat /app/.env`, `find . -name .env | xargs cat`, `cat .env 2>/dev/null`, `cat .env 2>err.log`,
			`bash -c 'cat .env'`, `while read l; do echo $l; done < .env`, `node -e "console.log(fs.readFileSync('.env','utf8'))"`,
			`cat prod.env`, `cat .env-local`, `cat .dev.vars`, `grep '' .env`, `grep --regexp=KEY .env`, `grep -ecolor .env`, `grep -ie KEY .env`, `rg -L KEY .env`,
			`sed '' .env`, `sed --expression=p .env`, `sed -es/i/x/ .env`, `awk -f p.awk .env`, `cat .env | sort > x; cat x`,
			`python3 -W ignore -c "print(open('.env').read())"`, `source .env; export -p`,
		},
		0: {
			`echo .env >> .gitignore`, `ls -la ~/.ssh`, `chmod 600 ~/.ssh/id_rsa`, `ssh -i ~/.ssh/id_rsa box.example`, `source .env && npm test`,
			`cp .env.example .env`, `cat .env.example`, `cat .env.local.sample`, `cat ~/.ssh/id_rsa.pub`, `cat ~/.ssh/*.pub`, `cat ~/.ssh/known_hosts`, `cat ~/.ssh/config`,
			`grep .env .gitignore`, `grep -rn process.env src`, `grep -q KEY .env`, `grep -r x . --exclude=.env`, `cat *`, `cat .npmrc`, `cat config`,
			`export $(cat .env | xargs) && make`, `docker run --env-file .env app`, `node --env-file=.env a.js`, `git add .env`, `git commit -m "ignore .env"`,
			`git check-ignore .env`, "cat > .env <<EOF\nA=1\nEOF", `test -f .env || touch .env`, `sed -i s/a/b/ .env`, `python -m venv .env`, `.env/bin/python a.py`,
			`cat .env/pyvenv.cfg`, `python -c "load_dotenv('.env'); print(open('a').read())"`, `kubectl --kubeconfig ~/.kube/config get pods`,
			`ansible-playbook --private-key ~/.ssh/id_rsa a.yml`, `cat .env | wc -l`, `echo A=1 | tee -a .env`, `ssh-keygen -lf ~/.ssh/id_rsa`,
			`python -c "open('.gitignore','a').write('.env')"`, `uv run --env-file .env pytest`, `jq .env package.json`,
			`rg --type go .env`, `grep --context 3 .env README.md`, `sed --in-place s/a/b/ .env`, `jq -r --arg a b .env package.json`, `yq -o json .env a.yml`,
			`cat .env-example`, `cat .env-dev/pyvenv.cfg`, `git grep process.env`, `grep -r x kubernetes`, `cat keys/id_ed25519_work.pub`, `cat .env | sort > x`,
			"python - <<EOF\ns = open('a.py').read()\ns = s.replace('.env', '.env.local')\nEOF",
		},
	} {
		for _, script := range scripts {
			if got, _ := c.Level(t.Context(), bash(script)); got != want {
				t.Errorf("%s: got level %d, want %d", script, got, want)
			}
		}
	}
}

func TestRules(t *testing.T) {
	c := defaults(t, Rule{Name: "hr", Level: router.S3, Tools: []string{"get_salary", "crm_*"},
		Paths: []string{"payroll/*.csv", "/srv/hr/reviews/**", `D:\Legal`, "~/diary", "**/*.{ledger,qif}"}, Except: []string{"payroll/demo.csv"}})
	const keys, env = "privacy.rules.credential_files", "privacy.rules.env_files"
	for _, tt := range []struct{ name, args, want string }{
		{"Read", `{"file_path":"/home/kim/.ssh/id_rsa"}`, keys},
		{"read", `{"filePath":"C:\\Users\\Kim\\.AWS\\Credentials"}`, keys},
		{"read_resource", `{"uri":"file:///home/kim/%2Essh/work"}`, keys},
		{"read_file", `{"path":"\u002enetrc"}`, keys},
		{"read_file", `~/.netrc`, keys},
		{"read_multiple_files", `{"paths":["a.go",".env"]}`, env},
		{"read_file", `{"files":[{"path":".env"}]}`, env},
		{"read_file", `{"target_file":".env"}`, env},
		{"Grep", `{"pattern":"KEY","path":"~/.aws"}`, keys},
		{"Grep", `{"pattern":".env","path":"."}`, ""},
		{"Glob", `{"pattern":"**/.env"}`, ""},
		{"list_directory", `{"path":"~/.ssh"}`, ""},
		{"Write", `{"file_path":".gitignore","content":".env"}`, ""},
		{"Write", `{"file_path":".env","content":"A=1"}`, ""},
		{"Edit", `{"file_path":"a.js","old_string":"x","new_string":"~/.ssh/id_rsa"}`, ""},
		{"shell", `{"command":["cat","credentials"],"workdir":"/root/.aws"}`, keys},
		{"mcp__hr__Get_Salary", `{}`, "hr"},
		{"Read", `{"content":"` + strings.Repeat("x", 300) + `","path":".env"}`, env},
		{"Read", `{"path":"` + strings.Repeat("x", 300) + `","path":".env"}`, env},
		{"Bash", `{"command":"cat ~/.aws/'` + strings.Repeat("{*,*}", 40) + `x'"}`, keys},
		{"Bash", `{"command":"` + strings.Repeat("ls;", 3000) + `cat .env"}`, env},
		{"crm_find", `{}`, "hr"},
		{"Read", `{"file_path":"/work/payroll/may.csv"}`, "hr"},
		{"Read", `{"file_path":"payroll/demo.csv"}`, ""},
		{"Read", `{"file_path":"payroll/main.go"}`, ""},
		{"Read", `{"file_path":"mypayroll/may.csv"}`, ""},
		{"Read", `{"file_path":"reviews/kim.md"}`, "hr"},
		{"Read", `{"file_path":"d:/legal/a/b.docx"}`, "hr"},
		{"Read", `{"file_path":"/Users/kim/diary/may.md"}`, "hr"},
		{"Read", `{"file_path":"diary/may.md"}`, "hr"},
		{"Read", `{"file_path":"a/b.qif"}`, "hr"},
		{"Bash", `{"command":"grep -r x payroll/"}`, "hr"},
		{"Bash", `{"command":"cd payroll; python sum.py may.csv"}`, "hr"},
		{"Bash", `{"command":"echo payroll/may.csv"}`, ""},
		{"python", `{"code":"pd.read_csv('payroll/may.csv')"}`, "hr"},
	} {
		if _, got := c.Level(t.Context(), router.Call{Name: tt.name, Arguments: tt.args}); got != tt.want {
			t.Errorf("%s %s: got %q, want %q", tt.name, tt.args, got, tt.want)
		}
	}
}

// Every call in a request's history is checked, so the commonest must not need parsing.
func TestSieveStopsEverydayCalls(t *testing.T) {
	c := defaults(t)
	for _, script := range []string{"git status", "go test ./...", "grep -rn process.env src", "npm run build -- --mode production"} {
		if c.mayMatch(bash(script).Arguments) {
			t.Errorf("%s would be parsed", script)
		}
	}
}

func TestListsSurviveAWindowsCheckout(t *testing.T) {
	want := section(defaultFiles, "env")
	if got := section(strings.ReplaceAll(strings.ReplaceAll(defaultFiles, "\r", ""), "\n", "\r\n"), "env"); len(got) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBadGlobs(t *testing.T) {
	for _, rule := range []Rule{{Paths: []string{"a/[b"}}, {Paths: []string{""}}, {Tools: []string{"{a"}}, {Except: []string{"["}}} {
		rule.Name = "mine"
		if _, err := NewCheckpoints(rule); err == nil || !strings.HasPrefix(err.Error(), "mine: ") {
			t.Errorf("%+v: got %v", rule, err)
		}
	}
}

func BenchmarkLevel(b *testing.B) {
	c := defaults(b)
	for name, call := range map[string]router.Call{
		"read":  {Name: "Read", Arguments: `{"file_path":"/home/kim/src/shop/internal/orders/handler.go"}`},
		"shell": bash("cd ~/src/shop && go test ./internal/orders/... 2>&1 | tail -30"),
		"write": jsonCall("Write", map[string]any{"file_path": "a.js", "content": strings.Repeat("const port = process.env.PORT;\n", 130)}),
		"match": bash("cat .env"),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				c.Level(b.Context(), call)
			}
		})
	}
}
