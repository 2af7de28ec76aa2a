- hosts: {{ group }}
  become: yes
