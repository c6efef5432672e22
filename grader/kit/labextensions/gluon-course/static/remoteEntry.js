// A lesson and its assignment have one file name, so their tabs say which is which.
// And "before you hand in" has the notebook saved: see hand_in/saving.py.
// It imports nothing, and so is written in the form that JupyterLab loads: there is no build step.
(() => {
  const kindOf = (notebook) => {
    const cells = Array.from(notebook.cells);
    if (cells.some((cell) => cell.getMetadata("nbgrader")?.solution)) return "Assignment";
    const heading = cells.find((cell) => cell.type === "markdown")?.sharedModel.getSource();
    return /^\s*#+ +Lesson\b/.test(heading ?? "") ? "Lesson" : "";
  };

  const saveWhenAsked = (context) => async (_, message) => {
    const token = message.content.metadata?.gluon_course_save;
    // The message comes before its output is in the notebook.
    for (let tries = 0; message.header.msg_type === "display_data" && token && tries < 50; tries++) {
      if (context.model.toString().includes(token)) return context.save();
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  };

  const plugin = {
    id: "gluon-course:plugin",
    autoStart: true,
    activate(app) {
      // By style, since JupyterLab renames the file when a tab's label changes.
      const style = document.head.appendChild(document.createElement("style"));
      style.textContent = ["Assignment", "Lesson"]
        .map((kind) => `.lm-TabBar-tab[data-course-kind="${kind}"] .lm-TabBar-tabLabel::before
          { content: "${kind} · "; font-weight: 600; }`)
        .join("\n");
      app.docRegistry.addWidgetExtension("Notebook", {
        createNew(panel, context) {
          context.sessionContext.iopubMessage.connect(saveWhenAsked(context), panel);
          context.ready.then(() => {
            panel.title.dataset = { ...panel.title.dataset, "course-kind": kindOf(context.model) };
          });
        },
      });
    },
  };

  (window._JUPYTERLAB ??= {})["gluon-course"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
