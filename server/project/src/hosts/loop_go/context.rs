//! The struct that loop renders every template against. Fields are in the order in which Go prints them.

use base::rule::Rule;
use base::types::{Field, Function, Type, Unfilled};

use super::kinds::Situation;

pub(super) fn context(situation: &Situation) -> Type {
    let list = |name, item, doc| Field::new(name, Type::list(item)).doc(doc);
    let fields = [
        text("Project", "The project's name in `loop.yaml`."),
        pointer("Item", item(situation), false, "The ticket that this run works on."),
        text("Branch", "The branch that the agent commits to."),
        text("Base", "The branch that the pull request goes into."),
        text("Workdir", "The absolute path of the checkout."),
        text("RunID", "The name of this run."),
        text("SummaryFile", "Where the agent should write its summary."),
        integer("Attempt", "The number of this session, from 1."),
        integer("Round", "How many rounds of fixes the run has used, this one included."),
        pointer(
            "PR",
            pull_request(),
            situation.may_lack_pr(),
            "The pull request, once there is one.",
        ),
        list("Reviews", review(), "The reviews that have come in."),
        list("ReviewComments", review_comment(), "The reviewers' comments on lines of the diff."),
        list("PRComments", comment(), "The comments on the pull request as a whole."),
        list("Checks", check(), "The CI checks that failed."),
        list("Conflicts", Type::STRING, "The paths of the files with merge conflicts."),
        text("VerifyStep", "The name of the verify step that failed."),
        text("VerifyOutput", "What the failed verify step printed."),
        text("Summary", "The agent's summary, trimmed. Empty if it wrote none."),
        text(
            "RepliesFile",
            "Where the agent should answer the line comments. Empty if there are none.",
        ),
        text("PlanFile", "Where the agent should write its plan."),
        text("Plan", "The agent's plan, trimmed. Empty without `workflow.plan`."),
        text("Diff", "The branch's changes, cut at 200 KiB."),
        text("FindingsFile", "Where the agent should write what its own review found."),
        pointer(
            "Previous",
            previous(),
            true,
            "The last run of a recurring ticket. Nil on the first run, and for other tickets.",
        ),
    ];
    let fields = fields.map(|field| match situation.why_empty(&field.name) {
        Some(message) => unfilled(field, Rule::NeverFilled, &message),
        None => field,
    });
    Type::structure("Data", fields)
}

fn item(situation: &Situation) -> Type {
    let texts = |name, doc| Field::new(name, Type::list(Type::STRING)).doc(doc);
    let flag = |name, doc| Field::new(name, Type::BOOLEAN).doc(doc);
    let mut comments = Field::new("Comments", Type::list(comment()))
        .doc("The ticket's comments, as far as the source's `comments` setting loads them.");
    if situation.lacks_comments {
        let message =
            "no source in `loop.yaml` loads comments, so `.Item.Comments` is always empty";
        comments = unfilled(comments, Rule::NotLoaded, message);
    }
    let source_type = "The source's type: `github`, `gitlab`, `jira` or `markdown`.";
    let extra = "More from the source: `node_id`, `repo` and `number` from GitHub; `id`, `repo` and `number` \
                 from GitLab; `status` from Jira; `path` from Markdown. Any other key is empty.";
    let has_label =
        Function::new("HasLabel", "Whether the ticket has this label, in any letter case.");
    let recurring = Function::new("Recurring", "Whether `Every` is set.");
    let directives = Function::new(
        "ApplyBodyDirectives",
        "For loop's own use. It returns nothing, so a call fails.",
    );
    Type::structure(
        "Item",
        [
            text("ID", "The source's name, a colon, and `NativeID`."),
            text("NativeID", "What the source calls the ticket, such as `412` or `SHOP-7`."),
            text("Source", "The source's name in `loop.yaml`."),
            text("SourceType", source_type),
            integer("SourceIndex", "The source's position in `loop.yaml`."),
            text("Title", "The ticket's title."),
            text("Body", "The ticket's description."),
            text("URL", "The ticket's web address."),
            texts("Labels", "The names of the ticket's labels."),
            time("Created", "When the ticket was opened."),
            flag("Closed", "Whether the ticket is closed."),
            flag("InProgress", "Whether the source marks the ticket as being worked on."),
            text("ClaimedBy", "Who has claimed the ticket."),
            comments,
            texts("DependsOn", "The tickets that must be done first."),
            text("Model", "The model that the ticket asks for, if any."),
            integer("Priority", "1 is the highest, and 0 means none."),
            text("Every", "The interval of a recurring ticket. Empty for others."),
            Field::new("Extra", Type::map(Type::STRING)).doc(extra),
            Field::method(has_label.takes("name", Type::STRING).returns(Type::BOOLEAN)),
            Field::method(recurring.returns(Type::BOOLEAN)),
            Field::method(directives.returns(Type::NULL)),
        ],
    )
}

fn comment() -> Type {
    Type::structure("Comment", [author(), body(), time("Created", "When it was written."), url()])
}

fn pull_request() -> Type {
    let title = unfilled(
        text("Title", "Always empty."),
        Rule::NeverFilled,
        "loop never fills `.PR.Title`, in any kind of template; `.Item.Title` has the ticket's",
    );
    Type::structure("PR", [integer("Number", "The pull request's number."), url(), title])
}

fn review() -> Type {
    let state = text("State", "The reviewer's verdict, such as `CHANGES_REQUESTED`.");
    Type::structure("Review", [author(), state, body(), url()])
}

fn review_comment() -> Type {
    Type::structure(
        "ReviewComment",
        [
            Field::new("ID", Type::INTEGER.named("int64"))
                .doc("The number that a reply refers to."),
            author(),
            text("Path", "The file that it is about."),
            integer("Line", "The line that it is about."),
            body(),
            text("DiffHunk", "The part of the diff around that line."),
            url(),
        ],
    )
}

fn check() -> Type {
    Type::structure(
        "Check",
        [
            text("Name", "The check's name."),
            text("Conclusion", "How it ended, such as `failure`."),
            url(),
            text("Summary", "The check's own short report."),
            text("Text", "The check's own long report."),
            text("Log", "The end of the job's log."),
        ],
    )
}

fn previous() -> Type {
    let result = Function::new("Result", "How the run ended, in a few words.");
    Type::structure(
        "Previous",
        [
            text("RunID", "The name of that run."),
            text("Phase", "The last phase that it reached."),
            text("Outcome", "How it ended, such as `merged` or `no-changes`."),
            time("Started", "When it started."),
            text("PRURL", "The web address of its pull request."),
            text("Summary", "The agent's summary of it."),
            text("Error", "Why it failed, if it did."),
            Field::method(result.returns(Type::STRING)),
        ],
    )
}

fn author() -> Field {
    text("Author", "The login of who wrote it.")
}

fn body() -> Field {
    text("Body", "Its text.")
}

fn url() -> Field {
    text("URL", "Its web address.")
}

fn text(name: &str, doc: &str) -> Field {
    Field::new(name, Type::STRING).doc(doc)
}

fn integer(name: &str, doc: &str) -> Field {
    Field::new(name, Type::INTEGER).doc(doc)
}

fn time(name: &str, doc: &str) -> Field {
    Field::new(name, Type::TIME).doc(doc)
}

fn pointer(name: &str, ty: Type, may_be_nil: bool, doc: &str) -> Field {
    Field { is_pointer: true, ..Field::new(name, Type { nullable: may_be_nil, ..ty }).doc(doc) }
}

fn unfilled(field: Field, rule: Rule, message: &str) -> Field {
    Field { unfilled: Some(Unfilled { rule, message: message.into() }), ..field }
}
