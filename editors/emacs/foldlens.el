;;; foldlens.el --- Proved simplifications of MLIR and LLVM IR  -*- lexical-binding: t -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "28.1") (eglot "1.9"))

;;; Commentary:

;; Starts the foldlens language server, through Eglot, in files of LLVM IR and
;; MLIR, and in the logs of their pass pipelines.
;; LLVM's own `llvm-mode' and `mlir-mode' are used where they are installed.

;;; Code:

(require 'eglot)

(defgroup foldlens nil
  "Proved simplifications of MLIR and LLVM IR."
  :group 'languages)

(defcustom foldlens-command '("foldlens")
  "The server's program and its arguments."
  :type '(repeat string))

(define-derived-mode foldlens-llvm-mode prog-mode "LLVM"
  "A plain mode for LLVM IR."
  (setq-local comment-start "; "))

(define-derived-mode foldlens-mlir-mode prog-mode "MLIR"
  "A plain mode for MLIR."
  (setq-local comment-start "// "))

(add-to-list 'auto-mode-alist '("\\.ll\\'" . foldlens-llvm-mode) t)
(add-to-list 'auto-mode-alist '("\\.\\(?:mlir\\|ttg?ir\\)\\'" . foldlens-mlir-mode) t)

;; A log is known by a banner near its start, unless its name has given it a mode.
(add-to-list 'magic-fallback-mode-alist
             '("\\(?:.*\n\\)*?\\(?:[;#] \\)?\\*\\*\\* IR Dump " . foldlens-llvm-mode))
(add-to-list 'magic-fallback-mode-alist
             '("\\(?:.*\n\\)*?// [-/*]+ IR Dump " . foldlens-mlir-mode))

(defun foldlens--contact (&rest _)
  "Tell Eglot how to start the server."
  foldlens-command)

(pcase-dolist (`(,mode . ,language) '((llvm-mode . "llvm") (foldlens-llvm-mode . "llvm")
                                      (mlir-mode . "mlir") (foldlens-mlir-mode . "mlir")))
  (add-to-list 'eglot-server-programs `(((,mode :language-id ,language)) . foldlens--contact))
  (add-hook (intern (format "%s-hook" mode)) #'eglot-ensure))

(defun foldlens-fix-all ()
  "Apply every proved fix in the buffer."
  (interactive)
  (eglot-code-actions (point-min) (point-max) "source.fixAll.foldlens" t))

(provide 'foldlens)

;;; foldlens.el ends here
