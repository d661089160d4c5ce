//! A loopback server that answers as Loop's template routes do, and fails on request.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use serde_json::{Value, json};

pub(crate) const TOKEN: &str = "loop_made-up-key";

pub(crate) struct Server {
    pub(crate) url: String,
    database: Arc<Mutex<Database>>,
}

#[derive(Default)]
pub(crate) struct Database {
    pub(crate) templates: Vec<Value>,
    pub(crate) versions: Vec<Value>,
    /// Each request, as `METHOD target`.
    pub(crate) requests: Vec<String>,
    /// What befalls the next request that starts with the text.
    pub(crate) fault: Option<(&'static str, Fault)>,
    /// How many more requests are served, before all are asked to wait for an hour.
    pub(crate) quota: Option<usize>,
}

pub(crate) enum Fault {
    Answer(u16, Value),
    /// Answers 429, with this `Retry-After`.
    Busy(&'static str),
    /// Changes the database first, as another user might.
    Meanwhile(fn(&mut Database)),
    /// Never answers.
    Silence,
    /// Does the work, and then drops the connection.
    LostAnswer,
}

impl Server {
    pub(crate) fn start() -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let database = Arc::<Mutex<Database>>::default();
        let shared = Arc::clone(&database);
        thread::spawn(move || listener.incoming().for_each(|it| serve(&it.unwrap(), &shared)));
        Server { url, database }
    }

    pub(crate) fn database(&self) -> MutexGuard<'_, Database> {
        self.database.lock().unwrap()
    }
}

fn serve(mut stream: &TcpStream, database: &Mutex<Database>) {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map(Result::unwrap);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| {
        let mut pairs = head.iter().filter_map(|line| line.split_once(": "));
        pairs.find(|pair| pair.0.eq_ignore_ascii_case(name)).map(|pair| pair.1)
    };
    let mut body = vec![0; header("content-length").map_or(0, |it| it.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let body = serde_json::from_slice(&body).unwrap_or_default();
    let request = head[0].trim_end_matches(" HTTP/1.1");

    let mut database = database.lock().unwrap();
    database.requests.push(request.to_owned());
    let mut fault = database.fault.take_if(|it| request.starts_with(it.0));
    match &mut database.quota {
        Some(0) => fault = Some(("", Fault::Busy("3600"))),
        Some(quota) => *quota -= 1,
        None => {}
    }
    let mut retry_after = String::new();
    let (status, answer) = match fault {
        Some((_, Fault::Busy(pause))) => {
            retry_after = format!("Retry-After: {pause}\r\n");
            (429, json!({ "error": "Too many requests" }))
        }
        Some((_, Fault::Meanwhile(change))) => {
            change(&mut database);
            database.route(request, body)
        }
        Some((_, Fault::Answer(status, answer))) => (status, answer),
        Some((_, Fault::Silence)) => return drop(reader.read(&mut [0])),
        Some((_, Fault::LostAnswer)) => return drop(database.route(request, body)),
        None if header("authorization") != Some(&format!("Bearer {TOKEN}")) => {
            (401, json!({ "error": "Invalid API key" }))
        }
        None => database.route(request, body),
    };
    let answer = answer.to_string();
    let length = answer.len();
    let head =
        format!("{retry_after}Connection: close\r\nLocation: /moved\r\nContent-Length: {length}");
    // The client hangs up on an answer that is too long.
    _ = stream.write_all(format!("HTTP/1.1 {status} -\r\n{head}\r\n\r\n{answer}").as_bytes());
}

impl Database {
    /// Adds a template with its first version. Ids count from `t0` and `v0`.
    pub(crate) fn seed(&mut self, slug: &str, content: &str) {
        let conditions = json!({ "signalSource": slug });
        let record = json!({ "slug": slug, "name": "Name", "conditions": conditions });
        let (_, created) = self.route("POST /api/templates", record);
        self.publish(created["data"]["id"].as_str().unwrap(), content);
    }

    /// Adds a version, and makes it active.
    pub(crate) fn publish(&mut self, id: &str, content: &str) {
        let versions = format!("POST /api/templates/{id}/versions");
        self.route(
            &versions,
            json!({ "content": content, "authorType": "human", "authorName": "A" }),
        );
        self.route(&format!("{versions}/v{}/promote", self.versions.len() - 1), Value::Null);
    }

    pub(crate) fn route(&mut self, request: &str, body: Value) -> (u16, Value) {
        let (method, target) = request.split_once(" /api/templates").unwrap();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let steps: Vec<&str> = path.split('/').skip(1).collect();
        let index = |id: &str| id[1..].parse::<usize>().unwrap();
        let one = |status, row: &Value| (status, json!({ "data": row }));
        let refusal = |status, text| (status, json!({ "error": text }));
        let is_null = |key| body.get(key).is_some_and(Value::is_null);
        if is_null("description") || is_null("projectId") && method == "POST" {
            return invalid("description");
        }
        match (method, &steps[..]) {
            ("GET", []) => {
                page(self.templates.iter().filter(|it| it["deletedAt"].is_null()), query)
            }
            ("POST", []) if self.templates.iter().any(|it| it["slug"] == body["slug"]) => {
                refusal(409, "Template slug already exists")
            }
            ("POST", []) => {
                let mut row = json!({
                    "id": format!("t{}", self.templates.len()), "description": null, "conditions": {},
                    "specificity": 10, "projectId": null, "activeVersionId": null, "deletedAt": null,
                });
                merge(&mut row, body);
                self.templates.push(row.clone());
                one(201, &row)
            }
            ("GET", [id]) if !self.templates[index(id)]["deletedAt"].is_null() => {
                refusal(404, "Template not found")
            }
            ("GET", [id]) => {
                let mut row = self.templates[index(id)].clone();
                let active = row["activeVersionId"].as_str().map(|id| &self.versions[index(id)]);
                row["activeVersion"] = json!(active);
                one(200, &row)
            }
            ("PATCH", [id]) => {
                merge(&mut self.templates[index(id)], body);
                one(200, &self.templates[index(id)])
            }
            ("GET", [id, "versions"]) => {
                page(self.versions.iter().rev().filter(|it| it["templateId"] == *id), query)
            }
            ("POST", [id, "versions"]) => {
                let mut needed = ["content", "authorType", "authorName"].into_iter();
                if let Some(key) = needed.find(|key| body[key].as_str().is_none_or(str::is_empty)) {
                    return invalid(key);
                }
                if body["content"].as_str().unwrap().contains("{{{") {
                    return refusal(422, "No triple braces");
                }
                let earlier = self.versions.iter().filter(|it| it["templateId"] == *id).count();
                let mut row = json!({
                    "id": format!("v{}", self.versions.len()), "templateId": id, "status": "draft",
                    "version": earlier + 1, "usageCount": 0, "reviewScore": null,
                });
                merge(&mut row, body);
                let active = &mut self.templates[index(id)]["activeVersionId"];
                if active.is_null() {
                    (*active, row["status"]) = (row["id"].clone(), json!("active"));
                }
                self.versions.push(row.clone());
                one(201, &row)
            }
            ("POST", [id, "versions", version, "promote"]) => {
                if self.versions[index(version)]["status"] == "active" {
                    return refusal(422, "Version is already active");
                }
                let active = &mut self.templates[index(id)]["activeVersionId"];
                self.versions[index(active.as_str().unwrap())]["status"] = json!("retired");
                *active = json!(version);
                self.versions[index(version)]["status"] = json!("active");
                one(200, &self.versions[index(version)])
            }
            _ => (404, Value::Null),
        }
    }
}

/// The answer to a request that fails validation.
pub(crate) fn invalid(field: &str) -> (u16, Value) {
    let issues = json!([{ "path": [field], "message": "Invalid input" }]).to_string();
    (400, json!({ "success": false, "error": { "name": "ZodError", "message": issues } }))
}

fn page<'a>(rows: impl Iterator<Item = &'a Value> + Clone, query: &str) -> (u16, Value) {
    let number = |key| query.split('&').find_map(|it| it.strip_prefix(key)?.parse().ok());
    let (limit, offset) = (number("limit=").unwrap_or(50), number("offset=").unwrap_or(0));
    if !(1..=200).contains(&limit) {
        return invalid("limit");
    }
    let data: Vec<_> = rows.clone().skip(offset).take(limit).collect();
    (200, json!({ "data": data, "total": rows.count() }))
}

fn merge(row: &mut Value, body: Value) {
    row.as_object_mut().unwrap().extend(body.as_object().unwrap().clone());
}
