//! The options of common programs. Each list has those that take a value, and those that a rule asks about.

use super::options::Syntax;

/// The options that may stand before a subcommand.
pub(super) fn global(program: &str) -> Syntax<'static> {
    Syntax::leading(match program {
        "git" => {
            "C= c= git-dir= work-tree= namespace= super-prefix= config-env= attr-source= exec-path=? h|help v|version"
        }
        "docker" | "podman" => "H|host= c|context= config= l|log-level=",
        "docker-compose" => COMPOSE,
        "kubectl" | "oc" | "helm" => "n|namespace= context= kube-context= kubeconfig= cluster= user= s|server=",
        "npm" => "prefix= w|workspace= registry= loglevel=",
        "pnpm" => "C|dir= F|filter=",
        "yarn" | "bun" => "cwd=",
        "cargo" => "C= Z= config= color=",
        "go" => "C=",
        "gh" => "R|repo=",
        "uv" | "poetry" | "pdm" => "C|directory= project= cache-dir=",
        "pip" | "pip3" => "python= proxy= log= cache-dir= timeout= retries=",
        "hooks-daemon" => "project-root= socket= pid-file=",
        _ => "",
    })
}

pub(super) const COMPOSE: &str = "f|file= p|project-name= profile= env-file= project-directory=";

pub(super) fn of(program: &str) -> Syntax<'static> {
    Syntax::new(match program {
        "rm" => "r|R|recursive f|force d|dir v|verbose interactive=? help version",
        "cp" | "mv" => {
            "r|R|recursive a|archive f|force n|no-clobber t|target-directory= T|no-target-directory S|suffix= s|symbolic-link"
        }
        "ln" => "s|symbolic f|force t|target-directory= T|no-target-directory S|suffix= n|no-dereference",
        "install" => "d|directory m|mode= o|owner= g|group= t|target-directory= T|no-target-directory S|suffix=",
        "rsync" => {
            "n|dry-run e|rsh= exclude= include= exclude-from= include-from= files-from= f|filter= chmod= chown= \
             link-dest= backup-dir= log-file= rsync-path= ignore-existing remove-source-files"
        }
        "scp" => "i= F= o= P= J= c= l= S=",
        "mkdir" => "m|mode= p|parents",
        "chmod" => "R|recursive reference=",
        "tee" => "a|append",
        "truncate" => "s|size= r|reference=",
        "shred" => "n|iterations= s|size= random-source= u remove=? help version",
        "head" | "tail" => "n|lines= c|bytes= f follow=? s|sleep-interval= pid=",
        "sed" => "i|in-place=? I=? e|expression= f|file= l|line-length= n|quiet|silent E|r|regexp-extended",
        "awk" | "gawk" | "mawk" | "nawk" => "F|field-separator= v|assign= f|file= e|source= i|include= l|load=",
        "grep" | "egrep" | "fgrep" | "zgrep" => {
            "e|regexp= f|file= A|after-context= B|before-context= C|context= m|max-count= d|directories= D|devices= \
             include= exclude= exclude-dir= exclude-from= label= r|R|recursive"
        }
        "rg" | "ag" | "ack" => {
            "e|regexp= f|file= A|after-context= B|before-context= C|context= m|max-count= g|glob= iglob= t|type= \
             T|type-not= r|replace= j|threads= M|max-columns= d|max-depth= E|encoding= ignore= ignore-file= color= \
             sort= files"
        }
        "jq" | "yq" | "gojq" => "f|from-file= indent= i|inplace",
        "sort" => "o|output= k|key= t|field-separator= T|temporary-directory= S|buffer-size=",
        "cut" => "d|delimiter= f|fields= c|characters= b|bytes=",
        "diff" => "x|exclude= X|exclude-from= I|ignore-matching-lines= L|label= U=",
        "base64" | "base32" => "d|D|decode w|wrap= o|output=",
        "tar" => "f|file= C|directory= exclude= X|exclude-from= T|files-from= c|create r|append u|update",
        "curl" => {
            "o|output= O|remote-name output-dir= d|data= data-binary= data-ascii= data-raw= data-urlencode= json= \
             F|form= T|upload-file= H|header= X|request= u|user= A|user-agent= e|referer= w|write-out= K|config= \
             b|cookie= c|cookie-jar= m|max-time= x|proxy= E|cert= key= cacert= proto= retry= connect-timeout= url= \
             D|dump-header= C|continue-at="
        }
        "wget" => {
            "O|output-document= o|output-file= P|directory-prefix= post-file= body-file= i|input-file= header= \
             U|user-agent= T|timeout= t|tries= spider"
        }
        "mktemp" => "d|directory p= tmpdir=? t suffix=",
        "make" | "gmake" => "C|directory= f|file= n|dry-run|just-print v|version h|help",
        _ => "",
    })
}

pub(super) fn git(subcommand: &str) -> Syntax<'static> {
    Syntax::new(match subcommand {
        "reset" => "hard soft mixed merge keep p|patch q|quiet pathspec-from-file= h|help",
        "clean" => "f|force n|dry-run i|interactive e|exclude= q|quiet",
        "checkout" => {
            "f|force b= B= orphan= t|track=? d|detach m|merge p|patch 2|ours 3|theirs conflict= pathspec-from-file= \
             q|quiet overlay U|unified="
        }
        "switch" => "f|force discard-changes c|create= C|force-create= orphan= d|detach m|merge conflict= t|track=?",
        "restore" => {
            "S|staged W|worktree s|source= p|patch 2|ours 3|theirs m|merge conflict= pathspec-from-file= q|quiet overlay"
        }
        "push" => {
            "f|force force-with-lease=? force-if-includes d|delete mirror prune n|dry-run no-verify verify \
             u|set-upstream o|push-option= repo= receive-pack= exec= follow-tags tags all porcelain progress"
        }
        "branch" => {
            "d|delete D f|force m|move M c|copy C l|list r|remotes a|all u|set-upstream-to= format= sort= points-at= \
             contains=? merged=? t|track=?"
        }
        "tag" => "d|delete f|force m|message= F|file= u|local-user= l|list a|annotate format= sort= points-at=",
        "commit" => {
            "n|no-verify verify no-verbose m|message= F|file= C|reuse-message= c|reedit-message= t|template= author= \
             date= fixup= squash= trailer= cleanup= S|gpg-sign=? u|untracked-files=? a|all amend dry-run no-edit"
        }
        "merge" | "pull" => "no-verify verify m|message= F|file= s|strategy= X|strategy-option= S|gpg-sign=? abort",
        "rebase" => "no-verify verify x|exec= onto= s|strategy= X|strategy-option= S|gpg-sign=? abort",
        "am" => "n|no-verify verify S|gpg-sign=? abort",
        "stash" => "m|message= q|quiet u|include-untracked a|all k|keep-index p|patch",
        "rm" => "f|force n|dry-run cached r",
        "mv" => "f|force n|dry-run",
        "add" => "f|force n|dry-run A|all u|update",
        "worktree" => "f|force n|dry-run b= B= reason= expire=",
        "submodule" => "f|force all recursive q|quiet",
        "reflog" => "n|dry-run expire= expire-unreachable= all",
        "gc" => "prune=? no-prune aggressive auto",
        "prune" => "n|dry-run expire=",
        "update-ref" => "d m= stdin",
        "read-tree" => "reset u n|dry-run",
        "checkout-index" => "f|force a|all prefix=",
        "filter-repo" => "dry-run analyze version",
        "config" => {
            "f|file= blob= t|type= default= comment= get get-all get-regexp l|list unset unset-all add replace-all \
             remove-section global system local worktree"
        }
        "grep" => "e= f= A= B= C= m|max-count=",
        "log" | "show" | "diff" => "n|max-count= S= G= L= grep= author= format= pretty=? since= until= p|patch",
        "clone" => "c|config= b|branch= depth= o|origin=",
        _ => "",
    })
}
