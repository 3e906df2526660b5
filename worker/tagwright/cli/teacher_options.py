"""The options with which `train` learns from the names of labels."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from typer import Option

from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.tagging.categories.teaching.teacher import Teacher

Names = Annotated[
    str | None,
    Option("--names", metavar="NAMES", help="Learn from label names: a list, or a table of label and description."),
]
TeacherName = Annotated[
    str | None,
    Option("--teacher", metavar="MODEL", help="A sentence encoder's name or folder, or the model at --teacher-url."),
]
TeacherUrl = Annotated[
    str | None,
    Option("--teacher-url", metavar="URL", help="An OpenAI-compatible chat endpoint. Documents are sent to it."),
]
TeacherDocuments = Annotated[
    int | None,
    Option("--teacher-documents", min=2, metavar="N", help="The most that the teacher reads: 12,000; for chat, 2,000."),
]
TeacherConcurrency = Annotated[
    int, Option("--teacher-concurrency", min=1, max=256, metavar="N", help="Requests to the endpoint at one time.")
]


class Teaching(NamedTuple):
    names: Names = None
    teacher: TeacherName = None
    teacher_url: TeacherUrl = None
    teacher_documents: TeacherDocuments = None
    teacher_concurrency: TeacherConcurrency = 4

    def build(self) -> "Teacher | None":
        if self.names is None:
            if self.teacher or self.teacher_url or self.teacher_documents:
                raise TagwrightError("A teacher needs the labels to choose from. Give --names NAMES.")
            return None
        from tagwright.tagging.categories.teaching.names_file import read_names

        names = read_names(self.names)
        if self.teacher_url:
            from tagwright.tagging.categories.teaching.chat_teacher import ChatTeacher
            from tagwright.tagging.chat import Chat

            if not self.teacher:
                raise TagwrightError("Name the endpoint's model: --teacher MODEL.")
            chat = Chat(self.teacher_url, self.teacher, self.teacher_concurrency)
            return ChatTeacher(names, chat, self.teacher_documents)
        if self.teacher and "://" in self.teacher:
            raise TagwrightError("--teacher names a model. Give the endpoint as --teacher-url.")
        from tagwright.tagging.config.validation import existing
        from tagwright.tagging.registry import require

        require("torch", "--names without --teacher-url")
        from tagwright.tagging.categories.teaching.encoder_teacher import EncoderTeacher

        encoder = self.teacher and (existing(self.teacher, Path()) or self.teacher)
        return EncoderTeacher(names, encoder, self.teacher_documents)
