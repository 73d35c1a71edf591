;;; test.el --- Runs foldlens under Eglot  -*- lexical-binding: t -*-

;;; Commentary:

;; Opens each sample, sees its diagnostic, hovers and applies the fix, with `foldlens' on the PATH:
;;   emacs --batch -l editors/emacs/test.el

;;; Code:

(require 'ert)
(require 'json)
(package-initialize)

(defconst foldlens-test-here (file-name-directory load-file-name))
(defconst foldlens-test-samples (expand-file-name "../samples/" foldlens-test-here))
(defconst foldlens-test-deadline 120)

(load (expand-file-name "foldlens" foldlens-test-here))
(setq eglot-sync-connect t
      eglot-connect-timeout foldlens-test-deadline
      jsonrpc-default-request-timeout foldlens-test-deadline
      eglot-confirm-server-initiated-edits nil
      create-lockfiles nil)

(defun foldlens-test-wait (what condition)
  "Return the first true value of CONDITION, or fail for lack of WHAT."
  (let ((end (+ (float-time) foldlens-test-deadline)) value)
    (while (not (setq value (funcall condition)))
      (when (> (float-time) end)
        (ert-fail (concat "timed out waiting for " what)))
      (accept-process-output nil 0.02))
    value))

(defun foldlens-test-each-sample (fix)
  "Check every sample, and mend it by calling FIX."
  (seq-doseq (case (json-read-file (expand-file-name "cases.json" foldlens-test-samples)))
    (let-alist case
      (find-file (expand-file-name .file foldlens-test-samples))
      ;; Batch mode has neither a command loop nor a display, which would start these two.
      (run-hooks 'post-command-hook)
      (should (eglot-current-server))
      (flymake-start)

      (let ((found (car (foldlens-test-wait "the diagnostic" #'flymake-diagnostics))))
        (should (= (line-number-at-pos (flymake-diagnostic-beg found)) .line))
        (should (string-search .diagnostic (flymake-diagnostic-text found))))

      (goto-char (point-min))
      (forward-line (1- .line))
      (forward-char (1- .column))
      (let (hover)
        (eglot-hover-eldoc-function (lambda (text &rest _) (setq hover text)))
        (should (string-search .hover (foldlens-test-wait "the hover" (lambda () hover)))))

      (funcall fix)
      (should (string-search .fixed (buffer-string)))
      (eglot-shutdown (eglot-current-server) nil foldlens-test-deadline)
      (set-buffer-modified-p nil)
      (kill-buffer))))

(ert-deftest foldlens-quick-fix ()
  (foldlens-test-each-sample (lambda () (eglot-code-actions (point) nil "quickfix" t))))

(ert-deftest foldlens-fix-all ()
  (foldlens-test-each-sample #'foldlens-fix-all))

(ert-deftest foldlens-triton ()
  (dolist (name '("a.ttir" "a.ttgir"))
    (should (eq (assoc-default name auto-mode-alist #'string-match) 'foldlens-mlir-mode))))

(ert-deftest foldlens-settings ()
  (cl-letf (((default-value 'eglot-workspace-configuration) '(:foldlens (:indexBits 64))))
    (find-file (expand-file-name "wide.mlir" foldlens-test-samples))
    (run-hooks 'post-command-hook)
    (flymake-start)
    (foldlens-test-wait "the compare that is decided at 64 bits" #'flymake-diagnostics)
    (eglot-shutdown (eglot-current-server) nil foldlens-test-deadline)
    (kill-buffer)))

(ert-deftest foldlens-log ()
  (find-file (expand-file-name "passes.log" foldlens-test-samples))
  (run-hooks 'post-command-hook)
  (should (eq major-mode 'foldlens-llvm-mode))
  (forward-line 3)
  (let ((next (nth 1 (eglot-code-actions (point) nil "source.dumps.foldlens"))))
    (eglot--read-execute-code-action (list next) (eglot-current-server) "source.dumps.foldlens"))
  ;; An Eglot without `window/showDocument' is told the line.
  (foldlens-test-wait "the next change"
                      (lambda ()
                        (or (= (line-number-at-pos) 17)
                            (with-current-buffer (messages-buffer)
                              (string-search "is on line 17" (buffer-string))))))
  (eglot-shutdown (eglot-current-server) nil foldlens-test-deadline)
  (kill-buffer))

(ert-run-tests-batch-and-exit)

;;; test.el ends here
