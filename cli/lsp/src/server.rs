//! The conversation with an editor.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::mpsc::{Receiver, TryRecvError};

use kcel_ide::{QuickFix, Text};
use kcel_report::failure::{Exit, Failure};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, DidChangeTextDocumentParams,
    DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    InlayHintParams, PublishDiagnosticsParams, TextDocumentPositionParams, TextEdit, Uri,
    WorkspaceEdit, WorkspaceFolder,
};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::analysis::Analysis;
use crate::editor::{Editor, File};
use crate::transport::{Incoming, Output};
use crate::{Arguments, convert};

/// The files whose changes on disk bear on any answer.
const WATCHED: &str = "**/*.{yaml,yml,json,go,mod}";

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    New,
    Running,
    ShutDown,
}

pub struct Server<'a> {
    editor: Editor<'a>,
    output: Output<'a>,
    state: State,
    /// What the editor can do.
    capabilities: Json,
    /// By their names.
    open: HashMap<String, Open>,
    last_edited: String,
    /// The id of the last request to the editor.
    requests: i32,
}

struct Open {
    uri: Uri,
    version: i32,
    /// Whether the editor has the diagnostics of the analysis that is kept.
    is_published: bool,
}

type Answer = Result<Json, (ErrorCode, String)>;

impl<'a> Server<'a> {
    pub fn new(arguments: &'a Arguments, output: Output<'a>) -> Self {
        let (capabilities, open, last_edited, requests) = Default::default();
        let editor = Editor::new(arguments);
        Self { editor, output, state: State::New, capabilities, open, last_edited, requests }
    }

    pub fn run(mut self, incoming: &Receiver<Incoming>) -> Result<Exit, Failure> {
        loop {
            let next = match incoming.try_recv() {
                Err(TryRecvError::Empty) if self.publish_one()? => continue,
                Err(_) => incoming.recv().ok(),
                Ok(next) => Some(next),
            };
            if let Some(exit) = self.receive(next)? {
                return Ok(exit);
            }
        }
    }

    /// As if each message came after a pause.
    pub fn replay(mut self, mut incoming: impl Iterator<Item = Incoming>) -> Result<Exit, Failure> {
        loop {
            while self.publish_one()? {}
            if let Some(exit) = self.receive(incoming.next())? {
                return Ok(exit);
            }
        }
    }

    /// `None` is the end of the input.
    fn receive(&mut self, next: Option<Incoming>) -> Result<Option<Exit>, Failure> {
        match next {
            Some(Incoming::Message(Message::Request(request))) => self.request(request)?,
            Some(Incoming::Message(Message::Notification(told))) if told.method != "exit" => {
                self.notification(told)?;
            }
            Some(Incoming::Message(Message::Response(_))) => {}
            Some(Incoming::Malformed(error)) => self.output.refuse(&error)?,
            Some(Incoming::Broken(error)) => {
                return Err(Failure::new(format!("cannot read a message: {error}")));
            }
            _ if self.state == State::ShutDown => return Ok(Some(Exit::Passed)),
            _ => return Ok(Some(Exit::Failed)),
        }
        Ok(None)
    }

    /// Gives whether there was a file whose diagnostics were out of date.
    fn publish_one(&mut self) -> io::Result<bool> {
        let is_due = |name: &&str| {
            self.state == State::Running
                && self
                    .open
                    .get(*name)
                    .is_some_and(|it| !it.is_published || !self.editor.analyses.contains_key(*name))
        };
        let name = [&*self.last_edited].into_iter().chain(self.editor.names()).find(is_due);
        let Some(file) = name.and_then(|name| self.editor.file(name)) else { return Ok(false) };
        let analysis = self.editor.analysis(&file);
        let diagnostics =
            analysis.problems.iter().flat_map(|it| convert::diagnostics(it, &file.text));
        if let Some(open) = self.open.get_mut(file.name()) {
            open.is_published = true;
            let (uri, version) = (open.uri.clone(), Some(open.version));
            self.publish(PublishDiagnosticsParams::new(uri, diagnostics.collect(), version))?;
        }
        // An editor asks for the hints of a file again by itself only when that file has changed.
        if file.name() != self.last_edited
            && !analysis.costs.is_empty()
            && self.can("/workspace/inlayHint/refreshSupport")
        {
            self.ask("workspace/inlayHint/refresh", Json::Null)?;
        }
        Ok(true)
    }

    fn publish(&mut self, params: PublishDiagnosticsParams) -> io::Result<()> {
        self.output.send(Notification::new("textDocument/publishDiagnostics".to_owned(), params))
    }

    fn request(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        let refuse = |code, message: &str| Err((code, message.to_owned()));
        let answer = match (self.state, method.as_str()) {
            (State::New, "initialize") => Ok(self.initialize(params)),
            (State::New, _) => refuse(ErrorCode::ServerNotInitialized, "initialize comes first"),
            (State::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "the server has shut down"),
            (_, "initialize") => refuse(ErrorCode::InvalidRequest, "initialize comes only once"),
            (_, "shutdown") => {
                self.state = State::ShutDown;
                Ok(Json::Null)
            }
            (_, "textDocument/completion") => self.at_cursor(params, |editor, file, place| {
                // The candidates are those for what has been typed, so each key asks again.
                json!(
                    editor
                        .complete(file, place)
                        .map(|it| json!({"isIncomplete": true, "items": it}))
                )
            }),
            (_, "textDocument/hover") => {
                self.at_cursor(params, |editor, file, place| json!(editor.hover(file, place)))
            }
            (_, "textDocument/codeAction") => read(params).map(|it| json!(self.code_actions(&it))),
            (_, "textDocument/inlayHint") => read(params).map(|it| json!(self.inlay_hints(&it))),
            _ => refuse(ErrorCode::MethodNotFound, &format!("there is no method {method:?}")),
        };
        self.output.send(match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        })
    }

    /// One that cannot be read is told in the editor's log, since it has no answer.
    fn notification(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let can_watch = self.can("/workspace/didChangeWatchedFiles/dynamicRegistration");
        let done = match method.as_str() {
            _ if self.state != State::Running => Ok(()),
            "initialized" if can_watch => return self.watch(),
            "textDocument/didOpen" => read(params).map(|it| self.did_open(it, can_watch)),
            "textDocument/didChange" => read(params).map(|it| self.did_change(it)),
            "textDocument/didClose" => match read::<DidCloseTextDocumentParams>(params) {
                Ok(params) => return self.did_close(params.text_document.uri),
                Err(error) => Err(error),
            },
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.editor.reload();
                Ok(())
            }
            "workspace/didChangeWorkspaceFolders" => read(params).map(|it| self.change_folders(it)),
            _ => Ok(()),
        };
        let Err((_, why)) = done else { return Ok(()) };
        let message = json!({"type": 1, "message": format!("{method}: {why}")});
        self.output.send(Notification::new("window/logMessage".to_owned(), message))
    }

    /// Editors differ in what they send, so only what is needed is read.
    fn initialize(&mut self, mut params: Json) -> Json {
        let listed =
            params["workspaceFolders"].as_array().into_iter().flatten().map(|it| &it["uri"]);
        let uris = listed.chain([&params["rootUri"]]).filter_map(|uri| uri.as_str()?.parse().ok());
        self.editor.folders = uris.map(|uri| convert::name(&uri).into()).collect();
        self.capabilities = params.get_mut("capabilities").map(Json::take).unwrap_or_default();
        self.state = State::Running;
        json!({
            "serverInfo": {"name": "kcel", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": {"openClose": true, "change": 2, "save": true},
                "completionProvider": {"triggerCharacters": ["."]},
                "hoverProvider": true,
                "codeActionProvider": {"codeActionKinds": ["quickfix"]},
                "inlayHintProvider": true,
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
            },
        })
    }

    fn can(&self, capability: &str) -> bool {
        self.capabilities.pointer(capability).is_some_and(|given| given == true)
    }

    fn ask(&mut self, method: &str, params: Json) -> io::Result<()> {
        self.requests = self.requests.wrapping_add(1);
        self.output.send(Request::new(self.requests.into(), method.to_owned(), params))
    }

    fn watch(&mut self) -> io::Result<()> {
        let registration = json!({
            "id": "files",
            "method": "workspace/didChangeWatchedFiles",
            "registerOptions": {"watchers": [{"globPattern": WATCHED}]},
        });
        self.ask("client/registerCapability", json!({"registrations": [registration]}))
    }

    fn change_folders(&mut self, params: DidChangeWorkspaceFoldersParams) {
        let path = |folder: &WorkspaceFolder| PathBuf::from(convert::name(&folder.uri));
        let removed: Vec<_> = params.event.removed.iter().map(path).collect();
        self.editor.folders.retain(|folder| !removed.contains(folder));
        self.editor.folders.extend(params.event.added.iter().map(path));
        self.editor.reload();
    }

    fn did_open(&mut self, params: DidOpenTextDocumentParams, is_watching: bool) {
        if !is_watching {
            self.editor.reload();
        }
        let opened = params.text_document;
        self.set(opened.uri, opened.version, opened.text);
    }

    fn did_change(&mut self, params: DidChangeTextDocumentParams) {
        let Some(file) = self.file(&params.text_document.uri) else { return };
        let mut content = file.text.content().to_owned();
        for (index, change) in params.content_changes.into_iter().enumerate() {
            let span = change.range.map_or(0..content.len(), |range| {
                let changed = (index > 0).then(|| Text::new("", content.clone()));
                let text = changed.as_ref().unwrap_or(&file.text);
                let [start, end] = [range.start, range.end].map(|it| convert::byte(text, it));
                start..end.max(start)
            });
            content.replace_range(span, &change.text);
        }
        self.set(params.text_document.uri, params.text_document.version, content);
    }

    fn set(&mut self, uri: Uri, version: i32, content: String) {
        self.last_edited = convert::name(&uri);
        self.editor.set(File::new(&self.last_edited, content));
        self.open.insert(self.last_edited.clone(), Open { uri, version, is_published: false });
    }

    fn did_close(&mut self, uri: Uri) -> io::Result<()> {
        let name = convert::name(&uri);
        self.open.remove(&name);
        self.editor.close(&name);
        self.publish(PublishDiagnosticsParams::new(uri, Vec::new(), None))
    }

    fn file(&self, uri: &Uri) -> Option<Rc<File>> {
        self.editor.file(&convert::name(uri))
    }

    /// An analysis that is made for a request still has to be published.
    fn analysed(&mut self, uri: &Uri) -> Option<(Rc<File>, Rc<Analysis>)> {
        let file = self.file(uri)?;
        self.open.get_mut(file.name())?.is_published &=
            self.editor.analyses.contains_key(file.name());
        Some((file.clone(), self.editor.analysis(&file)))
    }

    fn at_cursor(
        &mut self,
        params: Json,
        ask: impl FnOnce(&mut Editor<'a>, &File, usize) -> Json,
    ) -> Answer {
        let TextDocumentPositionParams { text_document, position } = read(params)?;
        let file = self.file(&text_document.uri);
        Ok(file
            .map_or(Json::Null, |it| ask(&mut self.editor, &it, convert::byte(&it.text, position))))
    }

    /// Those of each problem on the lines of the range.
    fn code_actions(&mut self, params: &CodeActionParams) -> Option<Vec<CodeAction>> {
        // An editor may apply unseen whatever it gets when it asks for, say, sorted imports.
        if params.context.only.as_ref().is_some_and(|it| !it.contains(&CodeActionKind::QUICKFIX)) {
            return Some(Vec::new());
        }
        let (file, analysis) = self.analysed(&params.text_document.uri)?;
        let mut actions = Vec::new();
        for problem in &analysis.problems {
            let mut diagnostics = convert::diagnostics(problem, &file.text);
            diagnostics.retain(|it| {
                it.range.start.line <= params.range.end.line
                    && params.range.start.line <= it.range.end.line
            });
            let fixes = diagnostics.first().map(|_| problem.quick_fixes(&file)).unwrap_or_default();
            actions.extend(fixes.into_iter().filter_map(|QuickFix { title, edits }| {
                Some(CodeAction {
                    title,
                    kind: Some(CodeActionKind::QUICKFIX),
                    diagnostics: Some(diagnostics.clone()),
                    edit: Some(self.workspace_edit(edits)?),
                    ..CodeAction::default()
                })
            }));
        }
        Some(actions)
    }

    #[expect(clippy::mutable_key_type, reason = "a URI's hash reads only its text")]
    fn workspace_edit(&self, edits: Vec<kcel_ide::TextEdit>) -> Option<WorkspaceEdit> {
        let mut changes: HashMap<Uri, Vec<TextEdit>> = HashMap::new();
        for edit in edits {
            let uri =
                self.open.get(&edit.file).map(|it| it.uri.clone()).or(convert::uri(&edit.file))?;
            changes
                .entry(uri)
                .or_default()
                .push(TextEdit::new(convert::range(edit.range), edit.text));
        }
        Some(WorkspaceEdit::new(changes))
    }

    fn inlay_hints(&mut self, params: &InlayHintParams) -> Option<Vec<Json>> {
        let (file, analysis) = self.analysed(&params.text_document.uri)?;
        let hints = analysis.costs.iter().filter_map(|(&end, (_, label))| {
            let position = convert::position(file.text.position(end));
            (params.range.start..=params.range.end)
                .contains(&position)
                .then(|| json!({"position": position, "label": label, "paddingLeft": true}))
        });
        Some(hints.collect())
    }
}

fn read<T: DeserializeOwned>(params: Json) -> Result<T, (ErrorCode, String)> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}
